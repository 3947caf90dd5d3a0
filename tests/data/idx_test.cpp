// IDX files, plain and gzip: streaming, labels and damage.
#include "fixtures.hpp"

namespace scdcnn::data {
namespace {

class Idx : public DataTest {
 protected:
  void write_labels() const { folder.write("t10k-labels-idx1-ubyte", idx({3}, bytes({7, 0, 9}))); }

  const std::string name = "t10k-images-idx3-ubyte";
  const std::string images = idx({3, 2, 2}, noise(12));
};

TEST_F(Idx, StreamsInBatchesAndSkips) {
  write_labels();
  for (const std::string& content :
       {images, gzip(images), gzip(images.substr(0, 19)) + gzip(images.substr(19))}) {
    folder.write(name, content);
    const auto set = open();
    EXPECT_EQ(set->size(), 3);
    EXPECT_EQ(set->read(1).pixels, levels(noise(4)));
    set->skip(1);
    const Batch last = set->read(5);
    EXPECT_EQ(last.images, 1);
    EXPECT_EQ(last.pixels, levels(noise(12).substr(8)));
    EXPECT_THAT(last.labels, ElementsAre(9));
    set->skip(100);
    EXPECT_EQ(set->read(1).images, 0);
  }
}

TEST_F(Idx, ReadsBigEndianElements) {
  EXPECT_THAT(pixels_of("a.idx", idx({1, 2, 2}, bytes({0, 1, 0, 2, 0, 3, 0, 255}), 0x0b)),
              ElementsAre(1, 2, 3, 255));
}

TEST_F(Idx, NeedsLabelsOnlyWhenTheyAreWanted) {
  EXPECT_THAT(opening(name, images), refuses(name, "labels file is missing"));
  folder.write("t10k-labels-idx1-ubyte", "not read");
  request.classes = 0;
  EXPECT_FALSE(open()->labelled());
  EXPECT_THAT(read().labels, IsEmpty());
}

TEST_F(Idx, RefusesWrongLabels) {
  folder.write(name, images);
  write_labels();
  request.classes = 9;
  EXPECT_THAT(opening(), refuses("t10k-labels", "image 2 has label 9", "9 classes"));
  EXPECT_THAT(opening("t10k-labels-idx1-ubyte"), refuses("is it the labels file"));
  folder.write("t10k-labels-idx1-ubyte", idx({2}, bytes({1, 2})));
  EXPECT_THAT(opening(), refuses("2 labels for the 3 images"));
}

TEST_F(Idx, RefusesEveryTruncationWhenOpening) {
  write_labels();
  for (const std::string& content : {images, gzip(images)}) {
    for (std::size_t size = 1; size < content.size(); ++size) {
      EXPECT_THAT(opening(name, content.substr(0, size)), refuses(name, "truncated")) << size;
    }
  }
}

TEST_F(Idx, FindsDamageBeyondTheBufferOfALongGzip) {
  request.classes = 0;
  std::string packed = gzip(idx({100'000, 2, 2}, noise(400'000)));
  EXPECT_THAT(opening(name, packed.substr(0, packed.size() - 1000)), refuses("truncated"));
  packed[300'000] ^= 1;
  folder.write(name, packed);
  EXPECT_THAT(reading(), refuses(name, "corrupt"));
}

TEST_F(Idx, RefusesWhatIsNotAnArrayOfImages) {
  EXPECT_THAT(opening("absent"), refuses("absent", "No such file"));
  EXPECT_THAT(opening(name, ""), refuses(name, "empty"));
  EXPECT_THAT(opening("data.npz", "PK\3\4 and more"), refuses("not an IDX", "unpack"));
  EXPECT_THAT(opening(name, images + "x"), refuses("more follow"));
  EXPECT_THAT(opening(name, idx({0, 2, 2}, "")), refuses("holds no images"));
  EXPECT_THAT(opening(name, idx({1, 2, 2}, "abcd", 7)), refuses("element type 0x07"));
  EXPECT_THAT(opening(name, idx({1 << 30, 2, 2}, "")), refuses("limit is 16777216"));
  EXPECT_THAT(opening(name, idx({1, -1, -1, -1}, "")), refuses("limit is 134217728"));
}

}  // namespace
}  // namespace scdcnn::data
