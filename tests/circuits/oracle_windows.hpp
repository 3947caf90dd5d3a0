// What one output of a convolution, a pooling or an LRN looks at.
#pragma once

#include <vector>

#include "scdcnn/circuits/stage.hpp"
#include "tensor.hpp"

namespace scdcnn::oracle {

/// Row by row, padding included.
inline std::vector<Place> taps(const Window& window, const Place& output) {
  const auto& [rows, columns] = window;
  std::vector<Place> all;
  for (int row = 0; row < rows.kernel; ++row) {
    for (int column = 0; column < columns.kernel; ++column) {
      all.push_back(
          {output.image, output.row * rows.stride + row * rows.dilation - rows.pad_before,
           output.column * columns.stride + column * columns.dilation - columns.pad_before,
           output.channel});
    }
  }
  return all;
}

template <class T>
std::vector<T> pooled(const Stage& stage, const Tensor<T>& input, const Place& output) {
  std::vector<T> inside;
  for (const Place& tap : taps(stage.window, output)) {
    if (input.has(tap)) inside.push_back(input[tap]);
  }
  return inside;
}

/// A window that hangs over the end of the padding never counts that part.
template <class T>
int averaged_taps(const Stage& stage, const Tensor<T>& input, const Place& output) {
  int count = 0;
  for (const Place& tap : taps(stage.window, output)) {
    const bool padding = tap.row < input.box.rows.end + stage.window.rows.pad_after &&
                         tap.column < input.box.columns.end + stage.window.columns.pad_after;
    count += input.has(tap) || (padding && stage.count_padding != 0) ? 1 : 0;
  }
  return std::max(count, 1);
}

/// As in ONNX, an even span has its extra channel above.
template <class T>
std::vector<T> neighbours(const Stage& stage, const Tensor<T>& input, Place at) {
  std::vector<T> inside;
  at.channel -= (stage.channel_span - 1) / 2;
  for (int index = 0; index < stage.channel_span; ++index, ++at.channel) {
    if (input.has(at)) inside.push_back(input[at]);
  }
  return inside;
}

inline Box output_box(const Stage& stage, const Box& input) {
  return {input.images, {0, stage.height}, {0, stage.width}, input.channels};
}

}  // namespace scdcnn::oracle
