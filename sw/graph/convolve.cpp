#include "scdcnn/graph/convolve.hpp"

// Eigen sizes its blocks from the CPU's caches, and the blocks decide the order of a sum. These
// macros fix them. They hold only while no other file instantiates Eigen's float product.
#define EIGEN_TEST_SPECIFIC_BLOCKING_SIZES 1
#define EIGEN_TEST_SPECIFIC_BLOCKING_SIZE_K 256
#define EIGEN_TEST_SPECIFIC_BLOCKING_SIZE_M 384
#define EIGEN_TEST_SPECIFIC_BLOCKING_SIZE_N 256
#define EIGEN_DONT_PARALLELIZE

#include <Eigen/Core>
#include <algorithm>
#include <vector>

namespace scdcnn::graph {
namespace {

using Eigen::Index;
using Columns = Eigen::Map<Eigen::MatrixXf, Eigen::Unaligned, Eigen::OuterStride<>>;
using ConstColumns = Eigen::Map<const Eigen::MatrixXf, Eigen::Unaligned, Eigen::OuterStride<>>;
using ConstArray = Eigen::Map<const Eigen::ArrayXf>;

/// The unrolled windows of one band fit in 1 MiB.
constexpr Index kBandValues = Index{1} << 18;
/// A dense layer's weights are taken this many at a time, to stay in cache for all the images.
constexpr Index kDenseBlockValues = Index{1} << 13;

class Convolver {
 public:
  Convolver(const Convolution& op, const Shape& in, const Shape& out)
      : op_(op),
        in_(in),
        out_(out),
        depth_(in.channels / op.groups),
        filters_(out.channels / op.groups),
        fan_in_(op.window.taps() * depth_) {}

  void run(Index images, const float* input, float* output) const {
    for (Index pixel = 0; pixel < images * out_.pixels(); ++pixel) {
      std::copy(op_.bias.begin(), op_.bias.end(), output + pixel * out_.channels);
    }
    if (is_dense()) {
      dense(images, input, output);
    } else if (depth_ == 1 && filters_ == 1) {
      depthwise(images, input, output);
    } else {
      banded(images, input, output);
    }
  }

 private:
  bool is_unpadded() const {
    const auto& [rows, columns] = op_.window;
    return rows.pad_before + rows.pad_after + columns.pad_before + columns.pad_after == 0;
  }
  bool is_dense() const { return is_unpadded() && op_.groups == 1 && fan_in_ == in_.size(); }
  bool is_pointwise() const {
    return is_unpadded() && op_.window.taps() == 1 && in_.pixels() == out_.pixels();
  }

  ConstColumns filters(Index first, Index count) const {
    return {op_.weights.data() + first * fan_in_, fan_in_, count, Eigen::OuterStride<>(fan_in_)};
  }

  /// The channels under a tap of output pixel (y, x), or null over padding.
  const float* under(const float* image, int y, int x, int row_tap, int column_tap) const {
    const Index row = op_.window.rows.source(y, row_tap);
    const Index column = op_.window.columns.source(x, column_tap);
    if (row < 0 || row >= in_.height || column < 0 || column >= in_.width) return nullptr;
    return image + (row * in_.width + column) * in_.channels;
  }

  // One product an image: Eigen sums a matrix's last few columns in another order than the rest.
  void dense(Index images, const float* input, float* output) const {
    const Index block = round_up(ceil_div(kDenseBlockValues, fan_in_), Index{8});
    for (Index first = 0; first < filters_; first += block) {
      const Index count = std::min(block, filters_ - first);
      for (Index image = 0; image < images; ++image) {
        multiply(first, count, input + image * fan_in_, fan_in_, 1, output + image * filters_);
      }
    }
  }

  void depthwise(Index images, const float* input, float* output) const {
    const Eigen::MatrixXf by_tap = filters(0, out_.channels).transpose();
    for (Index image = 0; image < images; ++image, input += in_.size()) {
      for (int pixel = 0; pixel < out_.pixels(); ++pixel, output += out_.channels) {
        Eigen::Map<Eigen::ArrayXf> sums(output, out_.channels);
        Index tap = 0;
        for (int row = 0; row < op_.window.rows.kernel; ++row) {
          for (int column = 0; column < op_.window.columns.kernel; ++column, ++tap) {
            const float* values = under(input, pixel / out_.width, pixel % out_.width, row, column);
            if (values != nullptr)
              sums += ConstArray(values, in_.channels) * by_tap.col(tap).array();
          }
        }
      }
    }
  }

  void banded(Index images, const float* input, float* output) const {
    const Index band = std::clamp(kBandValues / fan_in_, Index{1}, out_.pixels());
    std::vector<float> windows(is_pointwise() ? 0 : static_cast<std::size_t>(band * fan_in_));
    for (Index image = 0; image < images; ++image, input += in_.size(), output += out_.size()) {
      for (Index first = 0; first < out_.pixels(); first += band) {
        const Index pixels = std::min(band, out_.pixels() - first);
        float* sums = output + first * out_.channels;
        for (Index group = 0; group < op_.groups; ++group) {
          const float* channels = input + group * depth_;
          if (is_pointwise()) {
            multiply(group * filters_, filters_, channels + first * in_.channels, in_.channels,
                     pixels, sums);
          } else {
            unroll(channels, first, pixels, windows.data());
            multiply(group * filters_, filters_, windows.data(), fan_in_, pixels, sums);
          }
        }
      }
    }
  }

  void unroll(const float* image, Index first, Index pixels, float* windows) const {
    const int kernel = op_.window.columns.kernel;
    const bool adjacent = op_.groups == 1 && op_.window.columns.dilation == 1;
    for (Index pixel = first; pixel < first + pixels; ++pixel) {
      const int y = static_cast<int>(pixel) / out_.width;
      const int x = static_cast<int>(pixel) % out_.width;
      for (int row = 0; row < op_.window.rows.kernel; ++row) {
        const float* start = under(image, y, x, row, 0);
        if (adjacent && start != nullptr && under(image, y, x, row, kernel - 1) != nullptr) {
          windows = std::copy_n(start, kernel * depth_, windows);
          continue;
        }
        for (int column = 0; column < kernel; ++column) {
          const float* values = under(image, y, x, row, column);
          windows = values != nullptr ? std::copy_n(values, depth_, windows)
                                      : std::fill_n(windows, depth_, 0.0F);
        }
      }
    }
  }

  /// Adds `count` filters' products with `pixels` windows, which lie `stride` apart, to `sums`.
  void multiply(Index first, Index count, const float* windows, Index stride, Index pixels,
                float* sums) const {
    Columns(sums + first, count, pixels, Eigen::OuterStride<>(out_.channels)).noalias() +=
        filters(first, count).transpose() *
        ConstColumns(windows, fan_in_, pixels, Eigen::OuterStride<>(stride));
  }

  const Convolution& op_;
  Shape in_;
  Shape out_;
  Index depth_;    ///< Input channels of a group.
  Index filters_;  ///< Filters of a group.
  Index fan_in_;
};

}  // namespace

void convolve(const Convolution& op, const Shape& input_shape, const Shape& output_shape,
              std::int64_t images, const float* input, float* output) {
  Convolver(op, input_shape, output_shape).run(images, input, output);
}

}  // namespace scdcnn::graph
