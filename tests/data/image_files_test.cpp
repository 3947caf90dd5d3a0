// JPEG and PNG files, and folders of them by class.
#include "fixtures.hpp"

namespace scdcnn::data {
namespace {

using ImageFiles = DataTest;

std::string repeated(const std::string& pixel, int count) {
  std::string text;
  while (count-- > 0) text += pixel;
  return text;
}

TEST_F(ImageFiles, ReadsEveryKindOfPng) {
  request.shape = {2, 2, 3};
  const auto expect = [&](const std::string& pixel, std::uint8_t colour, std::uint8_t depth,
                          const std::string& rgb) {
    EXPECT_EQ(pixels_of("a.JPEG", png(2, 2, repeated(pixel, 4), colour, depth)),
              levels(repeated(rgb, 4)));
  };
  expect(bytes({70}), SPNG_COLOR_TYPE_GRAYSCALE, 8, bytes({70, 70, 70}));
  expect(bytes({70, 70}), SPNG_COLOR_TYPE_GRAYSCALE, 16, bytes({70, 70, 70}));
  expect(bytes({70, 0}), SPNG_COLOR_TYPE_GRAYSCALE_ALPHA, 8, bytes({70, 70, 70}));
  expect(bytes({9, 9, 80, 80, 99, 99}), SPNG_COLOR_TYPE_TRUECOLOR, 16, bytes({9, 80, 99}));
  expect(bytes({2}), SPNG_COLOR_TYPE_INDEXED, 8, bytes({2, 4, 6}));
  expect(bytes({200, 100, 50, 9}), SPNG_COLOR_TYPE_TRUECOLOR_ALPHA, 8, bytes({200, 100, 50}));
  request.shape = {2, 2, 1};
  EXPECT_THAT(read().pixels, Each(124));
  request.shape = {2, 2, 4};
  EXPECT_THAT(opening(), refuses("does not fit", ".npy"));
}

TEST_F(ImageFiles, ReadsEveryKindOfJpeg) {
  request.shape = {8, 8, 3};
  const auto expect = [&](const std::string& pixel, TJPF format, const std::string& rgb) {
    EXPECT_THAT(pixels_of("a.JPG", jpeg(8, repeated(pixel, 64), format)),
                Pointwise(FloatNear(2), levels(repeated(rgb, 64))));
  };
  expect(bytes({200, 100, 50}), TJPF_RGB, bytes({200, 100, 50}));
  expect(bytes({70}), TJPF_GRAY, bytes({70, 70, 70}));
  expect(bytes({200, 100, 50, 128}), TJPF_CMYK, bytes({100, 50, 25}));
}

TEST_F(ImageFiles, RefusesDamagedAndHugeImages) {
  std::string photo = jpeg(32, noise(3072), TJPF_RGB);
  EXPECT_THAT(opening("a.jpg", photo.substr(0, photo.size() - 500)), refuses("a.jpg", "truncated"));
  EXPECT_THAT(opening("a.png", png(32, 32, noise(1024)).substr(0, 500)), refuses("truncated"));
  EXPECT_THAT(opening("a.jpg", "<html>"), refuses("neither JPEG nor PNG"));
  photo.replace(photo.find("\xff\xc0") + 5, 4, bytes({200, 0, 200, 0}));
  EXPECT_THAT(opening("a.jpg", photo), refuses("51200x51200", "limits"));
}

TEST_F(ImageFiles, SkipsWithoutDecodingAndReportsTheFirstFault) {
  write_image("a.png");
  folder.write("b.png", "damaged");
  folder.write("c.png", "damaged");
  write_image("d.png", 4);
  const auto set = open();
  EXPECT_FALSE(set->labelled());
  set->skip(3);
  EXPECT_THAT(set->read(1).pixels, ElementsAre(4, 4, 4, 4));
  EXPECT_THAT(reading(), refuses("b.png"));
  EXPECT_THAT(opening("e.png", ""), refuses("empty"));
  EXPECT_THAT(opening(), refuses("e.png", "empty"));
}

TEST_F(ImageFiles, NamedClassesCountInSortedOrder) {
  request.classes = 3;
  write_image("train/a.png", 3);
  write_image("cat/b.PNG", 2);
  write_image("Zebra/deeper/c.png", 1);
  write_image("preview.png");
  for (const char* junk : {"cat/Thumbs.db", "cat/._b.PNG", ".cache/a.png", "__MACOSX/cat/b.png"}) {
    folder.write(junk, "junk");
  }
  const Batch batch = read();
  EXPECT_THAT(batch.labels, ElementsAre(0, 1, 2));
  EXPECT_THAT(batch.pixels, ElementsAre(1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3));
  EXPECT_EQ(open_training(), nullptr);

  std::filesystem::create_directory(folder.path() / "dog");
  EXPECT_THAT(read().labels, ElementsAre(0, 1, 2));
  request.classes = 4;
  EXPECT_THAT(read().labels, ElementsAre(0, 1, 3));
  request.classes = 1000;
  EXPECT_THAT(opening(), refuses("3 class folders", "1000 classes"));
}

TEST_F(ImageFiles, NumberedClassesKeepTheirNumbers) {
  for (const int label : {0, 2, 10}) write_image(std::to_string(label) + "/a.png", label);
  EXPECT_THAT(opening(), refuses("label 10", "10 classes"));
  request.classes = 11;
  const Batch batch = read();
  EXPECT_THAT(batch.labels, ElementsAre(0, 10, 2));
  EXPECT_EQ(batch.pixels[4], 10);
}

TEST_F(ImageFiles, RefusesWhatItWouldOtherwiseLeaveOut) {
  write_image("0/a.png");
  std::filesystem::create_directory_symlink(".", folder.path() / "0/again");
  EXPECT_THAT(opening(), refuses("nested deeper"));
  folder.write("0/b.bmp", "BM");
  EXPECT_THAT(opening(), refuses("b.bmp", "only JPEG and PNG"));
}

}  // namespace
}  // namespace scdcnn::data
