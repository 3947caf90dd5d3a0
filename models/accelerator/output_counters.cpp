#include "scdcnn/accelerator/output_counters.hpp"

#include <bit>
#include <vector>

#include "scdcnn/cost/blocks.hpp"

namespace scdcnn {

void OutputCounters::start_command(const Command& command, std::uint32_t first_image,
                                   std::int32_t images) {
  sampler_.choose(command.result_shape(), command.shape.size(), command.layer, first_image, images);
}

Values OutputCounters::read_operands(const TileSlot& slot, const TileData& data) {
  const Command& command = slot.command;
  const Box& box = slot.tile.source();
  const Box& input = slot.tile.input;
  Values values(box);
  for_each_pixel_run(box, [&](std::int64_t begin, std::int64_t end) {
    std::vector<std::int32_t> more(static_cast<std::size_t>(input.channels.size()));
    for (std::int64_t pixel = begin; pixel < end; ++pixel) {
      std::int32_t* out = values.at(pixel);
      std::fill_n(out, box.channels.size(), 0);
      for_each_tap(command.window, input, box.pixel(pixel), [&](const Pixel& tap) {
        const auto read = [&](const TensorView& view, std::int32_t* into) {
          view.format.decode(view.at(tap, input.channels.begin), input.channels.size(), into);
        };
        if (command.opcode == Opcode::kGather) {
          read(data.input, more.data());
          std::transform(data.channels.begin(), data.channels.end(), out,
                         [&](const ChannelRegisters& channel) {
                           return more[static_cast<std::uint32_t>(channel.source) % more.size()];
                         });
          return;
        }
        read(data.input, out);
        if (command.opcode != Opcode::kAdd) return;
        read(data.addend, more.data());
        std::transform(more.begin(), more.end(), out, out,
                       [&](std::int64_t addend, std::int64_t x) {
                         return saturate(shift_rounded(
                             x * command.input_gain + addend * command.addend_gain, kFractionBits));
                       });
      });
    }
  });
  return values;
}

void OutputCounters::scale(const TileSlot& slot, const TileData& data, Values& totals) {
  const Range& channels = totals.box().channels;
  const ChannelRegisters* registers =
      &data.channels[channels.begin - slot.tile.source().channels.begin];
  for_each_pixel_run(totals.box(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t pixel = begin; pixel < end; ++pixel) {
      std::int32_t* values = totals.at(pixel);
      for (std::int32_t c = 0; c < channels.size(); ++c) {
        values[c] = registers[c].scale(std::int64_t{values[c]} + registers[c].offset);
      }
    }
  });
}

void OutputCounters::write(const TileSlot& slot, const TileData& data, const Values& values) {
  const Box& box = slot.tile.output;
  const TensorView& output = data.output;
  output.for_each_run(box, [&](std::uint8_t* codes, std::int64_t pixel, std::int64_t count) {
    output.format.encode(values.at(pixel), count, codes);
  });
  context_.monitor.tell([&](Observer& observer) { observer.wrote(slot.command, output, box); });

  // A value's neighbour may lie in another tile, so the samples count set bits, not changes.
  sampler_.visit(box, [&](const Sampler::Sample& sample) {
    const auto code = static_cast<std::uint32_t>(output.value(sample.pixel, sample.channel) >>
                                                 output.format.shift());
    context_.monitor.sample(Probe::kValues, std::popcount(code & ((1U << output.format.bits) - 1)),
                            output.format.bits);
  });
}

void OutputCounters::account(const TileSlot& slot) {
  const Command& command = slot.command;
  const auto values = static_cast<double>(slot.tile.source().size());
  Monitor& monitor = context_.monitor;
  if (command.convolves()) {
    const double clocks =
        values * static_cast<double>(slot.timing.plan.passes) * command.format.length;
    monitor.logic(Unit::kOutputCounters, slot.timing.array.after(slot.start),
                  blocks::output_counter() * clocks, Probe::kValues);
  }
  monitor.logic(Unit::kOutputCounters, slot.timing.output_counters.after(slot.start),
                blocks::scaler(command.opcode) * values, Probe::kValues);
}

}  // namespace scdcnn
