// Oracles for the circuits on values, one output at a time.
#pragma once

#include <numeric>
#include <span>
#include <stdexcept>

#include "oracle_masks.hpp"
#include "oracle_neuron.hpp"
#include "oracle_numbers.hpp"
#include "oracle_windows.hpp"
#include "scdcnn/circuits/stages/accumulate.hpp"
#include "scdcnn/circuits/stages/binary_lrn.hpp"
#include "scdcnn/circuits/stages/gain_table_lrn.hpp"

namespace scdcnn::oracle {

using Table = std::span<const int>;

inline Real between(Real below, Real above, Real fraction) {
  return below + std::round((above - below) * fraction);
}

inline int accumulate(const stages::AccumulateRegisters& registers, Table table, int value) {
  if (table.empty()) {
    const int sloped = value < 0 ? to_value(value / kUnit * registers.slope) : value;
    return std::clamp(sloped, registers.low, registers.high);
  }
  const Real position =
      (std::clamp<Real>(value, -kUnit, kUnit - 1) / kUnit + 1) / 2 * (table.size() - 1);
  const auto entry = static_cast<int>(position);
  return to_value(between(table[entry], table[entry + 1], position - entry));
}

inline int binary_lrn(const stages::BinaryLrnRegisters& registers, Table table,
                      const std::vector<int>& window, int magnitude) {
  const auto code = [](int value) { return encode({8, 0}, value); };
  int sum = 0;
  for (const int neighbour : window) sum += code(neighbour) * code(neighbour);
  const auto gain =
      static_cast<std::uint8_t>(table[std::min(sum / (1 << registers.index_shift), 255)]);
  const int product = to_value(std::ldexp(code(magnitude) * gain, -registers.product_shift));
  return decode({8, 0}, std::min(product, 255));
}

/// The product of two numbers from 0 to 1, by an AND of their Sobol streams.
inline Real stream_product(Real a, Real b, int length) {
  const std::vector<int>& first = sobol_points(Role::kInput, length);
  const std::vector<int>& second = sobol_points(Role::kWeight, length);
  const int first_level = to_value(a * length);
  const int second_level = to_value(b * length);
  int ones = 0;
  for (int clock = 0; clock < length; ++clock) {
    if (first[clock] < first_level && second[clock] < second_level) ++ones;
  }
  return Real(ones) / length;
}

inline int gain_table_lrn(int length, Table table, const std::vector<int>& window, int magnitude) {
  const int largest = *std::max_element(window.begin(), window.end());
  Real range = kUnit;
  for (int shift = 0; shift < stages::kMostLrnShift && largest < range / 2; ++shift) range /= 2;
  Real squares = 0;
  for (const int x : window) squares += stream_product(x / range, x / range, length);
  const Real sum = std::ldexp(squares * range * range / kUnit / kUnit, stages::kSquareBits);

  int entry = 0;
  while (stages::gain_table_sum(entry + 1) <= sum) ++entry;
  const Real low = stages::gain_table_sum(entry);
  const Real gain = between(std::max(table[entry], 0), std::max(table[entry + 1], 0),
                            (sum - low) / (stages::gain_table_sum(entry + 1) - low));
  int exponent = 0;
  const Real leading_bits = std::frexp(gain, &exponent);
  return to_value(std::ldexp(stream_product(magnitude / range, leading_bits, length) * range,
                             exponent - stages::kGainBits));
}

inline int lrn(const Stage& stage, int length, Table table, const Numbers& input, const Place& at) {
  const auto magnitude = [](int value) { return std::min(std::abs(value), 32767); };
  std::vector<int> window = neighbours(stage, input, at);
  for (int& value : window) value = magnitude(value);
  const int own = magnitude(input[at]);
  return sign_of(input[at] >= 0) *
         (stage.circuit == CircuitId::kBinaryLrn
              ? binary_lrn(stage.get<stages::BinaryLrnRegisters>(), table, window, own)
              : gain_table_lrn(length, table, window, own));
}

inline Numbers dropout(const Stage& stage, Table table, Numbers values) {
  const std::int64_t neurons = values.shape().size();
  for (int image = 0; image < values.box.images.size(); ++image) {
    const Mask keep =
        mask_bits(stage.get<MaskFormat>(), table, {static_cast<std::uint64_t>(image), 0}, neurons);
    for (std::int64_t neuron = 0; neuron < neurons; ++neuron)
      values.data[image * neurons + neuron] *= keep[neuron];
  }
  return values;
}

inline Numbers binary_stage(const Stage& stage, int length, Table tables, const Numbers& input) {
  const Table table = tables.subspan(stage.table_begin, stage.table_entries);
  if (stage.circuit == CircuitId::kDropout) return dropout(stage, table, input);
  return tabulate(output_box(stage, input.box), [&](const Place& at) {
    const std::vector<int> window = pooled(stage, input, at);
    switch (stage.circuit) {
      case CircuitId::kExactMax:
        return window.empty() ? -kMaxValue : *std::max_element(window.begin(), window.end());
      case CircuitId::kExactAverage:
        return to_value(std::accumulate(window.begin(), window.end(), Real{0}) /
                        averaged_taps(stage, input, at));
      case CircuitId::kAccumulate:
        return accumulate(stage.get<stages::AccumulateRegisters>(), table, input[at]);
      case CircuitId::kBinaryLrn:
      case CircuitId::kGainTableLrn: return lrn(stage, length, table, input, at);
      default: throw std::logic_error("this binary circuit needs an oracle");
    }
  });
}

}  // namespace scdcnn::oracle
