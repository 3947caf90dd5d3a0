#include "scdcnn/data/image_set.hpp"

#include <exception>
#include <utility>

#include "scdcnn/common/hash.hpp"
#include "scdcnn/common/parallel.hpp"
#include "scdcnn/data/byte_stream.hpp"
#include "scdcnn/data/image_decoder.hpp"
#include "scdcnn/data/indexed_set.hpp"
#include "scdcnn/data/limits.hpp"
#include "scdcnn/data/preprocessor.hpp"
#include "scdcnn/data/refuse.hpp"

namespace scdcnn::data {

namespace {

void load_image_file(const std::filesystem::path& file, const Request& request,
                     std::span<float> input) {
  DecodedImage image = decode_image(file);
  if (channels_to_decode(image.shape.pixels(), request.shape, file) == 1) make_grey(image);
  Preprocessor({image.shape}, request, Mismatch::resize, file).apply(image.pixels.data(), input);
}

class ImageSet final : public IndexedSet {
 public:
  ImageSet(const std::string& source, ImageIndex index, const Request& request)
      : IndexedSet(source, std::ssize(index.names), std::move(index.labels), request),
        folder_(std::move(index.folder)),
        names_(std::move(index.names)),
        request_(request) {}

  std::filesystem::path file_of(std::int64_t image) const override {
    return folder_ / names_[static_cast<std::size_t>(image)];
  }

 private:
  void load(std::int64_t first, std::span<const std::span<float>> images) override {
    // Faults are collected, so that the one reported does not depend on the threads' timing.
    std::vector<std::exception_ptr> faults(images.size());
    parallel_for(std::ssize(images), [&](std::int64_t i) {
      try {
        load_image_file(file_of(first + i), request_, images[i]);
      } catch (const InputError&) {
        faults[i] = std::current_exception();
      }
    });
    for (const std::exception_ptr& fault : faults) {
      if (fault) std::rethrow_exception(fault);
    }
  }

  std::filesystem::path folder_;
  std::vector<std::string> names_;
  Request request_;
};

}  // namespace

void ImageIndex::add(std::string name, const std::string& source) {
  if (std::ssize(names) == limits::image_files) {
    refuse(source, "there are more images than the limit of {}", limits::image_files);
  }
  names.push_back(std::move(name));
}

void ImageIndex::shuffle() {
  // std::shuffle's order differs between standard libraries.
  for (std::size_t i = 1; i < names.size(); ++i) {
    const std::size_t other = mix(i) % (i + 1);
    std::swap(names[i], names[other]);
    if (!labels.empty()) std::swap(labels[i], labels[other]);
  }
}

std::unique_ptr<DataSet> open_images(const std::string& source, ImageIndex index,
                                     const Request& request) {
  if (index.names.empty()) {
    refuse(source,
           "no images were found; data is read from IDX, .npy and CIFAR .bin files, JPEG and PNG "
           "images, and lists of 'file label' lines (unpack archives first)");
  }
  for (const std::string& name : index.names) checked_file_size(index.folder / name);
  std::vector<float> trial(static_cast<std::size_t>(request.shape.size()));
  load_image_file(index.folder / index.names.front(), request, trial);
  return std::make_unique<ImageSet>(source, std::move(index), request);
}

}  // namespace scdcnn::data
