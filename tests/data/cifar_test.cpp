// CIFAR's binary batches.
#include "fixtures.hpp"

namespace scdcnn::data {
namespace {

class Cifar : public DataTest {
 protected:
  Cifar() { request.shape = {32, 32, 3}; }
  static std::string record(std::initializer_list<int> labels, std::uint64_t seed = 1) {
    return bytes(labels) + noise(3072, seed);
  }
};

TEST_F(Cifar, InterleavesThePlanesUnlessTheInputIsFlat) {
  const std::vector<float> planes = levels(noise(3072));
  const std::vector<float> pixels = pixels_of("test_batch.bin", record({3}));
  ASSERT_EQ(pixels.size(), 3072);
  for (std::size_t i = 0; i < 3072; ++i) ASSERT_EQ(pixels[i], planes[i % 3 * 1024 + i / 3]);
  request.shape = {1, 1, 3072};
  EXPECT_EQ(read().pixels, planes);
}

TEST_F(Cifar, JoinsTheTrainingBatchesInTheArchivesFolder) {
  request.shape = {1, 1, 3072};
  folder.write("cifar-10-batches-py/test_batch", "pickle");
  folder.write("cifar-10-batches-bin/batches.meta.txt", "airplane\n");
  folder.write("cifar-10-batches-bin/test_batch.bin", record({9}));
  folder.write("cifar-10-batches-bin/data_batch_1.bin", record({1}) + record({2}));
  folder.write("cifar-10-batches-bin/data_batch_2.bin", record({3}));
  folder.write("cifar-10-batches-bin/data_batch_3.bin", record({4}) + record({5}, 55));
  EXPECT_THAT(read().labels, ElementsAre(9));
  EXPECT_THAT(open_training()->read(9).labels, ElementsAre(1, 2, 3, 4, 5));
  const auto set = open_training();
  set->skip(4);
  EXPECT_EQ(set->read(1).pixels, levels(noise(3072, 55)));
}

TEST_F(Cifar, TakesTheFineLabelsOfCifar100) {
  request.shape = {1, 1, 3072};
  folder.write("test.bin", record({19, 99}));
  EXPECT_THAT(opening(), refuses("test.bin", "image 0 has label 99", "10 classes"));
  request.classes = 100;
  EXPECT_THAT(read().labels, ElementsAre(99));
  EXPECT_EQ(read().pixels, levels(noise(3072)));
}

TEST_F(Cifar, RefusesAPartialRecord) {
  EXPECT_THAT(opening("test_batch.bin", record({1}) + "abc"), refuses("truncated", "3073"));
}

}  // namespace
}  // namespace scdcnn::data
