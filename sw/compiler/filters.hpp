// Turns a convolution's float filters into weight codes, each filter with a scale of its own.
#pragma once

#include <cstdint>
#include <vector>

#include "scdcnn/compiler/calibration.hpp"
#include "scdcnn/graph/graph.hpp"
#include "scdcnn/interface/command.hpp"

namespace scdcnn::compiler {

/// A source's real output is bias + gain * (total + offset).
struct ChannelScale {
  double gain = 1;
  double bias = 0;
  std::int32_t offset = 0;
};

/// Writes the command's weights to `codes`.
std::vector<ChannelScale> quantise_filters(const Command& command,
                                           const graph::Convolution& convolution,
                                           const TensorStatistics& input, double input_range,
                                           std::uint8_t* codes);

}  // namespace scdcnn::compiler
