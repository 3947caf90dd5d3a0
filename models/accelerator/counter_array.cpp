#include "scdcnn/accelerator/counter_array.hpp"

#include <bit>
#include <cmath>

#include "scdcnn/cost/blocks.hpp"

namespace scdcnn {

void CounterArray::start_command(const Command& command, std::uint32_t first_image,
                                 std::int32_t images) {
  sampler_.choose(command.shape, command.shape.size() * command.fan_in(), command.layer,
                  first_image, images);
}

void CounterArray::sample_toggles(const Neurons& neurons) {
  const Lanes& lanes = neurons.lanes;
  const int chances = std::min(lanes.format().length, kWordClocks) - 1;
  const auto count = [&](Probe probe, std::uint32_t bits) {
    context_.monitor.sample(probe, std::popcount((bits ^ bits >> 1) & ((1U << chances) - 1)),
                            chances);
  };
  sampler_.visit(neurons.box, [&](const Sampler::Sample& sample) {
    const auto lane = static_cast<std::int32_t>((sample.bits >> 32) % lanes.fan_in());
    const auto word = static_cast<std::int32_t>(sample.bits % lanes.format().words());
    const Level level = neurons.input(sample.pixel, sample.channel, lane);
    const InputWord input = lanes.input_word(lane, level, word);
    const WeightWord weight = lanes.weight_word(lane, neurons.filter(sample.channel)[lane], word);
    count(Probe::kInputStreams, lanes.gated(level) ? 0 : input.pass ^ input.flip);
    count(Probe::kWeightStreams, lanes.gated(level) ? 0 : weight.stream);
    count(Probe::kProducts, Lanes::multiply(input, weight));
  });
}

void CounterArray::account(const TileSlot& slot) {
  const Command& command = slot.command;
  const Hardware& hardware = context_.hardware;
  const std::int64_t neurons =
      std::llround(static_cast<double>(slot.timing.plan.neurons) * slot.clocked_share());
  const std::int64_t neuron_clocks = neurons * command.format.length;
  const std::int64_t lane_clocks = neuron_clocks * command.fan_in();
  const std::int64_t unit_clocks =
      neuron_clocks * ceil_div<std::int64_t>(command.fan_in(), hardware.array.lanes);
  context_.monitor.command().lane_clocks += lane_clocks;
  context_.monitor.logic(Unit::kArray, slot.timing.array.after(slot.start),
                         blocks::lane(command.format) * static_cast<double>(lane_clocks) +
                             blocks::unit_output(hardware) * static_cast<double>(unit_clocks),
                         Probe::kProducts);
  if (const CountBuffers buffers = count_buffers(hardware, command); buffers.bytes > 0) {
    context_.monitor.work(
        Unit::kArray, slot.timing.array.after(slot.start),
        {.buffer_bytes = buffers.traffic_per_neuron * static_cast<double>(neurons)});
  }
}

}  // namespace scdcnn
