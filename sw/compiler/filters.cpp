#include "scdcnn/compiler/filters.hpp"

#include <cmath>
#include <numeric>
#include <span>

#include "scdcnn/circuits/lanes.hpp"
#include "scdcnn/common/parallel.hpp"
#include "scdcnn/compiler/ranges.hpp"

namespace scdcnn::compiler {
namespace {

/// The bound r that gives the least sum of the squared clipping error and `noise` * r^2 for each
/// weight. There, the clipped weights' excess equals the noise's slope; each step solves that for
/// the weights that are still above the bound.
double best_weight_range(std::span<const float> weights, double noise) {
  const double pull = noise * static_cast<double>(weights.size());
  float peak = 0;
  for (const float weight : weights) peak = std::max(peak, std::abs(weight));
  double range = peak / (1 + pull);
  std::vector<float> above;
  for (const float weight : weights) {
    if (std::abs(weight) >= range) above.push_back(std::abs(weight));
  }
  do {
    range = std::accumulate(above.begin(), above.end(), 0.0) /
            (static_cast<double>(above.size()) + pull);
  } while (std::erase_if(above, [range](float weight) { return weight < range; }) != 0 &&
           !above.empty());
  return range;
}

}  // namespace

std::vector<ChannelScale> quantise_filters(const Command& command,
                                           const graph::Convolution& convolution,
                                           const TensorStatistics& input, const FilterScaling& how,
                                           std::uint8_t* codes) {
  const auto fan_in = static_cast<std::int32_t>(command.fan_in());
  const bool signed_input = command.input.format.is_signed != 0;
  const Lanes lanes(command.format, signed_input, fan_in);
  const CodeFormat format = command.weight_format();
  const LevelScale levels(command.format, true);
  // Weights are rounded once, to the coarser of the codes' and the levels' grids.
  const std::int32_t steps = std::min(levels.steps(), format.highest() + 1);
  const auto top = static_cast<float>(std::min(steps, format.highest()));
  const double power = input.mean_square();
  const double noise = power == 0 ? 0
                                  : product_noise(command, signed_input) * input.nonzero_share() *
                                        std::pow(how.input_range, 2) / power;
  const double gain_per_range = how.input_range / lanes.totals_per_unit() *
                                (command.format.adder == Adder::kMux ? fan_in : 1);
  const bool fitted = how.scaling == Scaling::kFitted;
  std::vector<double> means;
  for (std::int32_t c = 0; c < command.input.shape.channels; ++c)
    means.push_back(fitted ? input.mean(c) : 0);

  std::vector<ChannelScale> scales(static_cast<std::size_t>(command.shape.channels));
  parallel_for(command.shape.channels, [&](std::int64_t filter) {
    const std::span weights(convolution.weights.data() + filter * fan_in,
                            static_cast<std::size_t>(fan_in));
    // A bias may have to travel in the offset register, which the gain must leave room for.
    const double least_gain = std::max(
        {how.least_gain, std::ldexp(std::abs(double{convolution.bias[filter]}), 2 - kTotalBits), 1e-30});
    const double range = fitted ? std::max(best_weight_range(weights, noise) * steps / top,
                                           least_gain / gain_per_range)
                                : 1;
    const auto per_weight = static_cast<float>(steps / range);
    std::vector<std::int32_t> values(weights.size());
    std::transform(weights.begin(), weights.end(), values.begin(), [=](float weight) {
      const float exact = std::clamp(weight * per_weight, -top, top);
      return static_cast<std::int32_t>(exact + std::copysign(0.5F, exact)) * (kOne / steps);
    });
    std::uint8_t* own_codes = codes + filter * command.filter_bytes();
    format.encode(values.data(), fan_in, own_codes);
    std::vector<Level> held(weights.size());
    format.decode(own_codes, fan_in, levels, held.data());

    // The bias takes up what rounding and clipping do to the mean.
    ChannelScale scale{range * gain_per_range, convolution.bias[filter]};
    const std::int32_t inputs = command.group_inputs();
    const double* mean = means.data() + filter / command.group_filters() * inputs;
    for (std::int32_t tap = 0; tap < fan_in; tap += inputs) {
      for (std::int32_t lane = tap; lane < tap + inputs; ++lane) {
        scale.bias +=
            (weights[lane] - lanes.weight_value(lane, held[lane]) * range) * mean[lane - tap];
        scale.offset += lanes.zero_offset(lane, held[lane]);
      }
    }
    scales[filter] = scale;
  });
  return scales;
}

}  // namespace scdcnn::compiler
