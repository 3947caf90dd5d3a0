// The dropout masks: their oracle, and the laws that Yeoh et al. rely on.
#include <numeric>
#include <set>

#include "oracle_masks.hpp"
#include "random_parts.hpp"

namespace scdcnn::oracle {
namespace {

TEST(Masks, AnyPartOfAnyMaskEqualsTheSteppedRegisters) {
  for (int trial = 0; trial < 300; ++trial) {
    Dice dice(70, trial);
    const MaskFormat format = random_mask_format(dice);
    const MaskIndex index{dice.bits() % 700, dice.bits() % 40};
    const int neurons = dice.between(1, 400);
    const Mask expected = mask_bits(format, stored_mask(format), index, neurons);
    const DropoutMask mask(format);
    ASSERT_EQ(mask.bits(index, neurons), expected) << "trial " << trial;

    const int first = dice.between(0, neurons - 1);
    Mask part(dice.between(1, neurons - first));
    mask.fill(index, first, part.data(), std::ssize(part));
    ASSERT_TRUE(std::equal(part.begin(), part.end(), &expected[first])) << "trial " << trial;
  }
}

TEST(Masks, RotationKeepsTheNumberOfOnes) {
  for (const auto rotation :
       {MaskRotation::kConstant, MaskRotation::kSequential, MaskRotation::kRandom}) {
    for (const auto& [width, ratio, ones] :
         {std::tuple(64, 0.5, 32), {500, 0.2, 400}, {7, 0.3, 5}, {10, 0.99, 1}, {33, 0.0, 33}}) {
      const MaskFormat format =
          mask_format({MaskGenerator::kRotating, rotation, 3}, ratio, width, 1, 0);
      EXPECT_DOUBLE_EQ(format.keep_probability(), 1.0 * ones / width);
      const DropoutMask mask(format);
      for (std::uint64_t image = 0; image < 100; ++image) {
        ASSERT_EQ(std::ranges::count(mask.bits({image * image * image, image}, width), 1), ones);
      }
    }
  }
}

/// The period of the masks from image to image, and how many different ones it holds.
std::pair<int, int> period_and_masks(MaskRotation rotation, int step, int width) {
  const DropoutMask mask(mask_format({MaskGenerator::kRotating, rotation, step}, 0.5, width, 1, 0));
  std::vector<Mask> masks(static_cast<std::size_t>(width) * 4);
  for (std::size_t image = 0; image < masks.size(); ++image)
    masks[image] = mask.bits({image, 0}, width);
  int period = 1;
  while (!std::equal(masks.begin() + period, masks.end(), masks.begin())) ++period;
  return {period, std::set(masks.begin(), masks.end()).size()};
}

TEST(Masks, RotationHasTheExpectedPeriod) {
  for (const int width : {64, 200, 45}) {
    for (const int step : {1, 2, 4, 5, 8, 16, 32, 64}) {
      const int period = width / std::gcd(width, step);
      EXPECT_EQ(period_and_masks(MaskRotation::kConstant, step, width), std::pair(period, period));
    }
    EXPECT_EQ(period_and_masks(MaskRotation::kSequential, 1, width).first,
              width % 2 == 0 ? 2 * width : width);
    EXPECT_GT(period_and_masks(MaskRotation::kRandom, 1, width).first, 2 * width);
  }
  // Triangular numbers reach every remainder only of a power of two.
  EXPECT_EQ(period_and_masks(MaskRotation::kSequential, 1, 64).second, 64);
  EXPECT_EQ(period_and_masks(MaskRotation::kSequential, 1, 200).second, 88);
  EXPECT_EQ(period_and_masks(MaskRotation::kSequential, 1, 500).second, 212);
}

TEST(Masks, GeneratorsDropAtTheRatioAndNeighboursIndependently) {
  for (const auto generator : {MaskGenerator::kSerial, MaskGenerator::kParallel}) {
    for (const double ratio : {0.1, 0.5, 0.8}) {
      const MaskFormat format =
          mask_format({.generator = generator, .width = 64}, ratio, 201, 1, 0);
      EXPECT_NEAR(format.keep_probability(), 1 - ratio, 1e-4);
      double dropped = 0;
      double pairs = 0;
      for (std::uint64_t image = 0; image < 500; ++image) {
        const Mask keep = DropoutMask(format).bits({image, 0}, 201);
        for (std::size_t bit = 0; bit < 200; ++bit) {
          dropped += 1 - keep[bit];
          pairs += (1 - keep[bit]) * (1 - keep[bit + 1]);
        }
      }
      EXPECT_NEAR(dropped / 1e5, ratio, 0.008);
      EXPECT_NEAR(pairs / 1e5, ratio * ratio, 0.008);
    }
  }
}

TEST(Masks, SeedImagePassAndLayerEachChangeTheMask) {
  for (const auto generator :
       {MaskGenerator::kSerial, MaskGenerator::kParallel, MaskGenerator::kRotating}) {
    // Here the masks of one image make up whole periods of the rotation.
    const auto bits = [&](std::uint64_t seed, int layer, const MaskIndex& index) {
      return DropoutMask(mask_format({.generator = generator, .width = 16}, 0.5, 512, seed, layer))
          .bits(index, 512);
    };
    for (const Mask& other :
         {bits(2, 0, {}), bits(1, 1, {}), bits(1, 0, {1, 0}), bits(1, 0, {0, 1})}) {
      EXPECT_NE(other, bits(1, 0, {}));
    }
  }
}

}  // namespace
}  // namespace scdcnn::oracle
