#include "scdcnn/data/indexed_set.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scdcnn/data/refuse.hpp"

namespace scdcnn::data {

IndexedSet::IndexedSet(std::string source, std::int64_t size, std::vector<std::int32_t> labels,
                       const Request& request)
    : source_(std::move(source)),
      size_(size),
      labels_(std::move(labels)),
      image_values_(request.shape.size()) {}

Batch IndexedSet::read(std::int64_t images) {
  const std::int64_t first = position_;
  skip(images);
  Batch batch;
  batch.images = position_ - first;
  if (batch.images == 0) return batch;
  if (labelled()) batch.labels.assign(labels_.begin() + first, labels_.begin() + position_);
  batch.pixels.resize(static_cast<std::size_t>(batch.images * image_values_));
  std::vector<std::span<float>> slots;
  for (std::int64_t image = 0; image < batch.images; ++image) {
    slots.emplace_back(batch.pixels.data() + image * image_values_, image_values_);
  }
  load(first, slots);
  return batch;
}

void IndexedSet::skip(std::int64_t images) {
  position_ += std::clamp<std::int64_t>(images, 0, size_ - position_);
}

std::int32_t checked_label(double label, std::int64_t image, std::int64_t classes,
                           const std::string& place) {
  if (label >= 0 && label < static_cast<double>(classes) && label == std::floor(label)) {
    return static_cast<std::int32_t>(label);
  }
  refuse(place,
         "image {} has label {}, but the network has {} classes; labels must be whole numbers from "
         "0 to {}",
         image, label, classes, classes - 1);
}

}  // namespace scdcnn::data
