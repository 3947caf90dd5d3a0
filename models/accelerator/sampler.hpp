// Picks the places at which toggles are counted. They depend on the layer and on an image's place
// in its data set, never on tiles, so the rates are the same for every structure.
#pragma once

#include <cstdint>
#include <vector>

#include "scdcnn/common/box.hpp"

namespace scdcnn {

class Sampler {
 public:
  struct Sample {
    Pixel pixel;
    std::int32_t channel = 0;
    /// Random bits for any further choice.
    std::uint64_t bits = 0;
  };

  /// `work` is the operations for one image. More of them earn more samples.
  void choose(const Shape& shape, std::int64_t work, std::int32_t layer, std::uint32_t first_image,
              std::int32_t images);

  /// Visits each sample in the box that no earlier box held.
  template <class Visit>
  void visit(const Box& box, Visit visit) {
    for (std::int32_t image = box.images.begin; image < box.images.end; ++image) {
      std::vector<Sample>& samples = samples_[image];
      const auto taken = std::remove_if(samples.begin(), samples.end(), [&](const Sample& sample) {
        if (!box.contains(sample.pixel) || !box.channels.contains(sample.channel)) return false;
        visit(sample);
        return true;
      });
      samples.erase(taken, samples.end());
    }
  }

 private:
  std::vector<std::vector<Sample>> samples_;
};

}  // namespace scdcnn
