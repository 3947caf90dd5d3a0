#include "scdcnn/accelerator/stage_unit.hpp"

#include "scdcnn/cost/blocks.hpp"

namespace scdcnn {

Values StageUnit::run(const TileSlot& slot, std::int32_t stage, const TileData& data,
                      const Values& input) {
  const Command& command = slot.command;
  return run_binary_stage(command.stages[stage], command.format, data.table,
                          command.shape_before(stage), input, slot.tile.before[stage + 1]);
}

void StageUnit::account(const TileSlot& slot, std::int32_t stage) {
  const std::int64_t clocks =
      slot.tile.before[stage + 1].size() * slot.command.stages[stage].inputs();
  context_.monitor.logic(unit_, slot.timing.stages[stage].after(slot.start),
                         blocks::stage(slot.command, stage) * static_cast<double>(clocks),
                         Probe::kValues);
}

}  // namespace scdcnn
