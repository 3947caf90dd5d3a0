// The scaler behind the output counters, which turns a stream's total into a value, and the
// registers that each output channel brings with it.
#pragma once

#include <cstdint>

#include "scdcnn/circuits/cells.hpp"
#include "scdcnn/circuits/stream_format.hpp"

namespace scdcnn {

inline constexpr int kMultiplierBits = 16;
/// A neuron's total, which is at most its fan-in times the stream length, fits this many bits.
inline constexpr int kTotalBits = 29;

struct ChannelRegisters {
  /// Added to the neuron's counts, spread evenly over the stream.
  std::int32_t offset = 0;
  /// The states of the activation's counter, where it has one.
  std::int32_t states = 0;
  /// For a move that gathers: the input channel.
  std::int32_t source = 0;
  std::int32_t bias = 0;
  std::int16_t multiplier = 1;
  std::uint16_t shift = 0;

  /// bias + total * multiplier / 2^shift
  constexpr std::int32_t scale(std::int64_t total) const {
    const int by = shift % 64;
    const auto half = static_cast<std::int64_t>((std::uint64_t{1} << by) >> 1);
    return saturate(((total * multiplier + half) >> by) + bias);
  }
};

inline constexpr Cells kScalerCells = cells::multiplier(kTotalBits, kMultiplierBits) +
                                      cells::muxes(6 * kValueBits) + cells::adder(32 + kTotalBits) +
                                      cells::saturation(kValueBits) * 2 +
                                      cells::flip_flops(2 * kValueBits);

}  // namespace scdcnn
