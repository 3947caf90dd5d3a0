#include "scdcnn/accelerator/sampler.hpp"

#include "scdcnn/common/hash.hpp"

namespace scdcnn {

void Sampler::choose(const Shape& shape, std::int64_t work, std::int32_t layer,
                     std::uint32_t first_image, std::int32_t images) {
  // A short run has only its first images to average over, so those get many.
  constexpr std::int64_t kMostSamples = 4096;
  constexpr std::int64_t kFewestSamples = 8;
  constexpr std::int64_t kWorkPerSample = 1 << 16;
  const auto below = [](std::uint64_t bits, std::int32_t extent) {
    return static_cast<std::int32_t>((bits & 0xffffffffU) * static_cast<std::uint64_t>(extent) >>
                                     32);
  };
  samples_.resize(static_cast<std::size_t>(images));
  for (std::int32_t image = 0; image < images; ++image) {
    const std::int64_t place = std::int64_t{first_image} + image;
    const std::int64_t count = std::clamp(
        std::max(work / kWorkPerSample, kMostSamples / (place + 1)), kFewestSamples, kMostSamples);
    samples_[image].clear();
    for (std::int64_t index = 0; index < count; ++index) {
      const std::uint64_t pixel = hash(static_cast<std::uint64_t>(place), layer, index);
      const std::uint64_t channel = mix(pixel);
      samples_[image].push_back(
          {{image, below(pixel, shape.height), below(pixel >> 32, shape.width)},
           below(channel, shape.channels),
           mix(channel)});
    }
  }
}

}  // namespace scdcnn
