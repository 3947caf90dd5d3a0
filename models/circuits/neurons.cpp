#include "scdcnn/circuits/neurons.hpp"

#include <vector>

#include "scdcnn/circuits/sobol_totals.hpp"
#include "scdcnn/common/parallel.hpp"

namespace scdcnn {

void Neurons::gather_patch(const Pixel& pixel, std::int32_t group, Level* patch) const {
  const Box& stored = inputs.box();
  const std::int32_t first_channel = group * group_inputs - stored.channels.begin;
  const std::int32_t left = window.columns.source(pixel.column, 0);
  const std::int32_t kernel = window.columns.kernel;
  const bool contiguous = window.columns.dilation == 1 && group_inputs == stored.channels.size() &&
                          left >= stored.columns.begin && left + kernel <= stored.columns.end;
  const std::int32_t taps_per_run = contiguous ? kernel : 1;
  const std::int32_t run = taps_per_run * group_inputs;
  for (std::int32_t row = 0; row < window.rows.kernel; ++row) {
    for (std::int32_t column = 0; column < kernel; column += taps_per_run) {
      const Pixel tap{pixel.image, window.rows.source(pixel.row, row),
                      window.columns.source(pixel.column, column)};
      patch = stored.contains(tap) ? std::copy_n(inputs.at(tap) + first_channel, run, patch)
                                   : std::fill_n(patch, run, zero);
    }
  }
}

Level Neurons::input(const Pixel& pixel, std::int32_t channel, std::int32_t lane) const {
  const std::int32_t index = lane / group_inputs;
  const Pixel tap{pixel.image, window.rows.source(pixel.row, index / window.columns.kernel),
                  window.columns.source(pixel.column, index % window.columns.kernel)};
  if (!inputs.box().contains(tap)) return zero;
  return inputs.at(tap)[channel / group_filters * group_inputs + lane % group_inputs -
                        inputs.box().channels.begin];
}

Values neuron_totals(const Neurons& neurons) {
  const Box& box = neurons.box;
  const std::int64_t fan_in = neurons.lanes.fan_in();
  // Enough pixels to pay for preparing the filters, while the patches stay in the cache.
  const std::int64_t most_pixels = std::clamp<std::int64_t>((1 << 19) / fan_in, 16, 256);
  const std::int64_t pixel_runs = ceil_div(box.pixels(), most_pixels);
  const std::int64_t pixel_run = ceil_div(box.pixels(), pixel_runs);
  const std::int32_t filter_run = pixel_runs < 2 * thread_count() - 1 ? 64 : 128;
  const std::int32_t filter_runs =
      ceil_div(std::min(neurons.group_filters, box.channels.size()), filter_run);
  const Range groups = neurons.groups(box.channels);

  Values totals(box);
  parallel_for(pixel_runs * groups.size() * filter_runs, [&](std::int64_t item) {
    const auto group = static_cast<std::int32_t>(groups.begin + item / filter_runs % groups.size());
    const Range channels = neurons.channels_of(group, box.channels);
    const auto channel =
        static_cast<std::int32_t>(channels.begin + item % filter_runs * filter_run);
    const std::int64_t first = item / filter_runs / groups.size() * pixel_run;
    const auto pixels = static_cast<std::int32_t>(std::min(pixel_run, box.pixels() - first));
    if (channel >= channels.end) return;

    const std::unique_ptr<Level[]> patches(new Level[static_cast<std::size_t>(pixels * fan_in)]);
    for (std::int32_t index = 0; index < pixels; ++index) {
      neurons.gather_patch(box.pixel(first + index), group, patches.get() + index * fan_in);
    }
    sobol_totals(neurons.lanes, {patches.get(), pixels},
                 {neurons.filter(channel), std::min(filter_run, channels.end - channel)},
                 totals.at(first) + channel - box.channels.begin, box.channels.size());
  });
  return totals;
}

}  // namespace scdcnn
