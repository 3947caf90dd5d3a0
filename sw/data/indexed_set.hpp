// What all data sets share: the position, the labels and the assembly of batches. A format adds
// only how to load a run of images.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "scdcnn/data/data_set.hpp"

namespace scdcnn::data {

class IndexedSet : public DataSet {
 public:
  std::int64_t size() const final { return size_; }
  bool labelled() const final { return !labels_.empty(); }
  std::string source() const final { return source_; }
  Batch read(std::int64_t images) final;
  void skip(std::int64_t images) final;
  const std::vector<std::int32_t>& labels() const final { return labels_; }

 protected:
  /// `labels` is empty, or has `size` entries.
  IndexedSet(std::string source, std::int64_t size, std::vector<std::int32_t> labels,
             const Request& request);

  /// Fills in the images from index `first` on. `first` never goes back.
  virtual void load(std::int64_t first, std::span<const std::span<float>> images) = 0;

 private:
  std::string source_;
  std::int64_t size_;
  std::vector<std::int32_t> labels_;
  std::int64_t image_values_;
  std::int64_t position_ = 0;
};

/// Refuses a label that is not one of the network's classes. `place` is the file, or a line of it.
std::int32_t checked_label(double label, std::int64_t image, std::int64_t classes,
                           const std::string& place);

}  // namespace scdcnn::data
