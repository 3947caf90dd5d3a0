#include "scdcnn/accelerator/generator_bank.hpp"

#include "scdcnn/cost/blocks.hpp"

namespace scdcnn {

BoxArray<Level> GeneratorBank::input_levels(const TensorView& input, const Box& box,
                                            const LevelScale& scale) {
  BoxArray<Level> levels(box);
  input.for_each_run(box, [&](std::uint8_t* codes, std::int64_t pixel, std::int64_t count) {
    input.format.decode(codes, count, scale, levels.at(pixel));
  });
  return levels;
}

const Level* GeneratorBank::weight_levels(const TileSlot& slot, const TileData& data) {
  const Command& command = slot.command;
  // Seen as an image with one filter a pixel, the weights convert as any tensor does.
  const Box filters = Box::whole(
      {1, slot.tile.source().channels.size(), static_cast<std::int32_t>(command.fan_in())}, 1);
  weights_.resize(std::max(weights_.size(), static_cast<std::size_t>(filters.size())));
  const LevelScale scale(command.format, true);
  for_each_pixel_run(filters, [&](std::int64_t begin, std::int64_t end) {
    command.weight_format().decode(data.weights + begin * command.filter_bytes(),
                                   (end - begin) * command.fan_in(), scale,
                                   weights_.data() + begin * command.fan_in());
  });
  return weights_.data();
}

void GeneratorBank::account(const TileSlot& slot) {
  const Command& command = slot.command;
  const StreamFormat& format = command.format;
  const ArrayPlan& plan = slot.timing.plan;
  const Interval time = slot.timing.array.after(slot.start);
  const auto fan_in = static_cast<double>(command.fan_in());
  const double inputs = static_cast<double>(plan.sets) * fan_in;
  const double weights = static_cast<double>(slot.tile.source().size()) * fan_in;
  const double weight_loads =
      plan.passes > 1 ? weights : slot.tile.source().channels.size() * fan_in;

  Monitor& monitor = context_.monitor;
  monitor.logic(Unit::kGenerators, time,
                blocks::number_sources(format) * (inputs * format.length) +
                    blocks::level_registers(format) * (inputs + weight_loads),
                Probe::kRandomNumbers);
  monitor.logic(Unit::kGenerators, time, blocks::comparator(format) * (inputs * format.length),
                Probe::kInputStreams);
  monitor.logic(Unit::kGenerators, time, blocks::comparator(format) * (weights * format.length),
                Probe::kWeightStreams);
}

}  // namespace scdcnn
