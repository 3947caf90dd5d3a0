// Data that comes class by class, and shuffling it.
#include <numeric>

#include "fixtures.hpp"

namespace scdcnn::data {
namespace {

class Order : public DataTest {
 protected:
  static constexpr int kCount = 40;

  /// Image i has the level i, and the label i / 10.
  static std::string ramp(std::size_t values_each, int step = 1) {
    std::string text;
    for (int image = 0; image < kCount; ++image)
      text.append(values_each, static_cast<char>(image / step));
    return text;
  }

  /// The levels in shuffled order.
  std::vector<int> shuffled(const std::string& name) const {
    const auto set = open(name);
    EXPECT_TRUE(set->in_class_order());
    set->shuffle();
    EXPECT_FALSE(set->in_class_order());
    std::vector<int> found;
    for (Batch batch; (batch = set->read(7)).images != 0;) {
      for (std::int64_t image = 0; image < batch.images; ++image) {
        found.push_back(static_cast<int>(std::lround(batch.pixels[image * request.shape.size()])));
        if (const auto file = set->file_of(std::ssize(found) - 1); !file.empty()) {
          EXPECT_EQ(file.stem(), std::to_string(found.back()));
        }
        EXPECT_EQ(batch.labels[image], found.back() / 10);
      }
    }
    return found;
  }

  bool in_class_order(const std::string& labels) const {
    const auto count = static_cast<int>(labels.size());
    folder.write("t10k-labels-idx1-ubyte", idx({count}, labels));
    folder.write("t10k-images-idx3-ubyte", idx({count, 2, 2}, noise(std::int64_t{4} * count)));
    return open()->in_class_order();
  }
};

TEST_F(Order, EveryFormatIsShuffledAlikeAndKeepsItsLabels) {
  std::string cifar;
  for (int image = 0; image < kCount; ++image) {
    write_image("files/" + std::to_string(image / 10) + '/' + std::to_string(image) + ".png",
                image);
    cifar += bytes({image / 10}) + std::string(3072, static_cast<char>(image));
  }
  const std::vector<int> order = shuffled("files");
  std::vector<int> all(kCount);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_THAT(order, testing::UnorderedElementsAreArray(all));
  for (const int label : {0, 1, 2, 3}) {
    EXPECT_TRUE(std::any_of(order.begin(), order.begin() + kCount / 2,
                            [label](int image) { return image / 10 == label; }));
  }

  folder.write("array/t10k-labels-idx1-ubyte", idx({kCount}, ramp(1, 10)));
  const std::string array = idx({kCount, 2, 2}, ramp(4));
  for (const std::string& content : {array, gzip(array)}) {
    folder.write("array/t10k-images-idx3-ubyte", content);
    EXPECT_EQ(shuffled("array"), order);
  }
  request.shape = {32, 32, 3};
  folder.write("test_batch.bin", cifar);
  EXPECT_EQ(shuffled("test_batch.bin"), order);
}

TEST_F(Order, ClassOrderIsToldFromAFairOne) {
  EXPECT_TRUE(in_class_order(std::string(9, 1) + std::string(9, 7) + std::string(9, 2)));
  EXPECT_FALSE(in_class_order(std::string(30, 3)));
  request.classes = 256;
  EXPECT_TRUE(in_class_order(ramp(1)));
  EXPECT_FALSE(in_class_order(noise(kCount)));
  // A rare class gives few changes of label in any order.
  std::string rare = noise(2000);
  for (char& label : rare) label = label % 32 == 0 ? 1 : 0;
  EXPECT_FALSE(in_class_order(rare));
}

}  // namespace
}  // namespace scdcnn::data
