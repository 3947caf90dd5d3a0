#include "scdcnn/accelerator/datapath.hpp"

namespace scdcnn {

Datapath::Datapath(const sc_core::sc_module_name& name, Context& context)
    : sc_module(name),
      generators_("generators", context),
      array_("array", context),
      pooling_("pooling", context, Unit::kPooling),
      activation_("activation", context, Unit::kActivation),
      lrn_("lrn", context, Unit::kLrn),
      output_counters_("output_counters", context) {}

void Datapath::start_command(const Command& command, std::uint32_t first_image,
                             std::int32_t images) {
  output_counters_.start_command(command, first_image, images);
  if (!command.convolves()) return;
  array_.start_command(command, first_image, images);
  lanes_.emplace(command.format, command.input.format.is_signed != 0,
                 static_cast<std::int32_t>(command.fan_in()));
}

void Datapath::compute(const TileSlot& slot, const TileData& data) {
  const Command& command = slot.command;
  Values values =
      command.convolves() ? convolve(slot, data) : OutputCounters::read_operands(slot, data);
  OutputCounters::scale(slot, data, values);
  for (std::int32_t stage = 0; stage < command.stage_count; ++stage) {
    values = StageUnit::run(slot, stage, data, values);
  }
  output_counters_.write(slot, data, values);
}

Values Datapath::convolve(const TileSlot& slot, const TileData& data) {
  const Command& command = slot.command;
  const LevelScale scale(command.format, command.input.format.is_signed != 0);
  const BoxArray<Level> inputs = GeneratorBank::input_levels(data.input, slot.tile.input, scale);
  const Neurons neurons{.lanes = *lanes_,
                        .window = command.window,
                        .group_inputs = command.group_inputs(),
                        .group_filters = command.group_filters(),
                        .inputs = inputs,
                        .zero = scale.zero(),
                        .weights = generators_.weight_levels(slot, data),
                        .box = slot.tile.source()};
  array_.sample_toggles(neurons);
  return neuron_totals(neurons);
}

void Datapath::account(const TileSlot& slot) {
  if (slot.command.convolves()) {
    generators_.account(slot);
    array_.account(slot);
  }
  output_counters_.account(slot);
  for (std::int32_t stage = 0; stage < slot.command.stage_count; ++stage) {
    unit_for(slot.command.stages[stage]).account(slot, stage);
  }
}

StageUnit& Datapath::unit_for(const Stage& stage) {
  const Unit unit = unit_of(circuit(stage).kind);
  if (unit == Unit::kPooling) return pooling_;
  return unit == Unit::kActivation ? activation_ : lrn_;
}

}  // namespace scdcnn
