// Scaling, resizing, cropping and the fit between images and a network.
#include <algorithm>
#include <cmath>

#include "fixtures.hpp"

namespace scdcnn::data {
namespace {

class Preprocess : public DataTest {
 protected:
  std::vector<float> run(int height, int width, int channels, const std::string& data) const {
    return pixels_of("a.idx", idx({1, height, width, channels}, data));
  }
};

/// PIL's antialiased bilinear filter along one axis, from its definition.
double triangle_weight(int out, int outs, int in, int ins) {
  const double step = static_cast<double>(ins) / outs;
  const auto tent = [&](int at) {
    return std::max(0.0, 1 - std::abs(at + 0.5 - (out + 0.5) * step) / std::max(step, 1.0));
  };
  double total = 0;
  for (int at = 0; at < ins; ++at) total += tent(at);
  return tent(in) / total;
}

TEST_F(Preprocess, ScalesThenReordersThenNormalises) {
  request.shape = {2, 2, 3};
  flags = {1, true, {0.1F, 0.2F, 0.3F}, {0.5F, 0.25F, 2}, {}, {}};
  std::vector<float> pixels = run(2, 2, 3, bytes({255, 102, 51}) + noise(9));
  pixels.resize(3);
  EXPECT_THAT(pixels, Pointwise(FloatNear(1e-6F), {0.2F, 0.8F, 0.35F}));
}

TEST_F(Preprocess, CropsWithHalvesRoundedToEven) {
  flags.crop = 2;
  // The margins are 0.5 rows, which becomes 0, and 1.5 columns, which becomes 2.
  EXPECT_THAT(run(3, 5, 1, bytes({0, 1, 2, 3, 4, 10, 11, 12, 13, 14, 20, 21, 22, 23, 24})),
              ElementsAre(2, 3, 12, 13));
}

TEST_F(Preprocess, PadsWithBlackWhenTheCropIsLarger) {
  request.shape = {4, 4, 1};
  flags.crop = 4;
  flags.mean = {1};
  EXPECT_THAT(run(2, 3, 1, bytes({2, 3, 4, 5, 6, 7})),
              ElementsAre(-1, -1, -1, -1, 1, 2, 3, -1, 4, 5, 6, -1, -1, -1, -1, -1));
}

TEST_F(Preprocess, ResizesAsTheTriangleFilterDoes) {
  for (int trial = 0; trial < 40; ++trial) {
    const int height = 5 + static_cast<int>(hash(1, trial) % 40);
    const int width = 5 + static_cast<int>(hash(2, trial) % 40);
    const int side = 8 + static_cast<int>(hash(3, trial) % 20);
    const int rows = side * height / std::min(height, width);
    const int columns = side * width / std::min(height, width);
    const auto top = static_cast<int>(std::lrint((rows - 4) / 2.0));
    const auto left = static_cast<int>(std::lrint((columns - 4) / 2.0));
    const std::string data = noise(height * width * 3, hash(4, trial));
    std::vector<float> expected(48);
    for (int at = 0; at < height * width; ++at) {
      for (int out = 0; out < 48; out += 3) {
        const double weight = triangle_weight(top + out / 12, rows, at / width, height);
        if (weight == 0) continue;
        const double both =
            weight * triangle_weight(left + out / 3 % 4, columns, at % width, width);
        for (int c = 0; c < 3; ++c) {
          expected.data()[out + c] +=
              static_cast<float>(both * static_cast<unsigned char>(data.data()[at * 3 + c]));
        }
      }
    }
    request.shape = {4, 4, 3};
    flags.resize = side;
    const std::string shape =
        "(1, " + std::to_string(height) + ", " + std::to_string(width) + ", 3)";
    EXPECT_THAT(run(height, width, 3, data), Pointwise(FloatNear(0.6F), expected)) << trial;
    EXPECT_THAT(pixels_of("a.npy", npy("<f4", shape, raw(levels(data)))),
                Pointwise(FloatNear(0.01F), expected))
        << trial;
  }
}

TEST_F(Preprocess, GivesImageFilesTheUsualSizeByDefault) {
  request.shape = {224, 224, 1};
  const std::string data = noise(256 * 300);
  const std::vector<float> plain = pixels_of("a.png", png(256, 300, data));
  EXPECT_EQ(plain[0], levels(data)[16 * 300 + 38]);
  EXPECT_EQ(pixels_of("b.png", png(224, 224, noise(224 * 224))), levels(noise(224 * 224)));
  const std::vector<float> enlarged = pixels_of("c.png", png(40, 60, noise(2400)));
  flags.resize = 256;
  EXPECT_EQ(read("c.png").pixels, enlarged);
  flags.resize.reset();
  flags.crop = 224;
  EXPECT_EQ(read("a.png").pixels, plain);

  request.shape = {8, 8, 1};
  flags.crop.reset();
  const std::vector<float> small = read("c.png").pixels;
  flags.resize = 8;
  EXPECT_EQ(read("c.png").pixels, small);
  request.shape = {1, 1, 64};
  flags.resize.reset();
  EXPECT_EQ(read("c.png").pixels, small);
}

TEST_F(Preprocess, FlatInputsTakeImagesWithAsManyValues) {
  for (const Shape& shape : {Shape{1, 1, 6}, Shape{1, 6, 1}}) {
    request.shape = shape;
    EXPECT_EQ(run(2, 3, 1, noise(6)), levels(noise(6)));
    EXPECT_EQ(pixels_of("a.png", png(2, 3, noise(6))), levels(noise(6)));
  }
  request.shape = {1, 1, 7};
  EXPECT_THAT(opening("a.idx"), refuses("does not fit", "7 values"));
}

TEST_F(Preprocess, SaysWhatWouldMakeAnArrayFit) {
  folder.write("a.idx", idx({1, 5, 5}, noise(25)));
  EXPECT_THAT(opening(), refuses("a.idx", "does not fit", "2x2x1", "5x5x1", "--resize 2"));
  flags.crop = 3;
  EXPECT_THAT(opening(), refuses("use --crop 2"));
  flags.crop.reset();
  flags.resize = 1;
  EXPECT_THAT(opening(), refuses("too small"));
  flags.resize = 16384;
  EXPECT_THAT(opening(), refuses("limits"));
  flags.resize = 0;
  EXPECT_THAT(opening(), refuses("--resize", "out of range"));
  flags.resize.reset();
  request.shape = {5, 5, 3};
  EXPECT_THAT(opening(), refuses("does not fit", "3-channel"));
}

TEST_F(Preprocess, RefusesFlagsThatDoNotSuitTheChannels) {
  folder.write("a.idx", idx({1, 2, 2}, noise(4)));
  flags.mean = {1, 2, 3};
  EXPECT_THAT(opening(), refuses("--mean", "3 values", "1-channel"));
  flags = {};
  flags.deviation = {0};
  EXPECT_THAT(opening(), refuses("--std", "above zero"));
  flags = {};
  flags.bgr = true;
  EXPECT_THAT(opening(), refuses("--bgr"));
}

TEST_F(Preprocess, SyntheticImagesAreSmoothAndDependOnSeedAndIndex) {
  request.shape = {32, 32, 3};
  const auto image = [&](std::uint64_t seed, std::int64_t index) {
    const auto set = open_synthetic(index + 1, seed, request);
    EXPECT_FALSE(set->labelled());
    set->skip(index);
    return set->read(9).pixels;
  };
  const std::vector<float> pixels = image(1, 2);
  const std::vector<float> batch = open_synthetic(5, 1, request)->read(3).pixels;
  EXPECT_EQ(pixels, std::vector(batch.end() - 3072, batch.end()));
  EXPECT_NE(pixels, image(2, 2));
  EXPECT_NE(pixels, image(1, 1));

  const auto [low, high] = std::minmax_element(pixels.begin(), pixels.end());
  EXPECT_GT(*high - *low, 100);
  float steps = 0;
  for (std::size_t i = 96; i < pixels.size(); ++i) steps += std::abs(pixels[i] - pixels[i - 96]);
  EXPECT_LT(steps / 3072, 20) << "white noise gives 85";
  flags.mean = {10};
  EXPECT_EQ(image(1, 2)[0], pixels[0] - 10);
}

}  // namespace
}  // namespace scdcnn::data
