#include "scdcnn/cost/area.hpp"

#include <map>
#include <tuple>

#include "scdcnn/cost/blocks.hpp"
#include "scdcnn/schedule/timing.hpp"

namespace scdcnn {
namespace {

class Inventory {
 public:
  /// Needs with the same `block` and `variant` share one piece of hardware.
  template <class Variant = int>
  void need(Unit unit, std::string_view block, const Cells& cells, Variant variant = {}) {
    Cells& held = cells_[{unit, block, static_cast<int>(variant)}];
    held = held.with(cells, [](double a, double b) { return std::max(a, b); });
  }
  void need_sram(Unit unit, double bytes) {
    sram_kib_[unit] = std::max(sram_kib_[unit], bytes / 1024);
  }

  Silicon price(const Technology& technology) const {
    Silicon silicon;
    for (const auto& [key, cells] : cells_) {
      silicon.area_um2[std::get<Unit>(key)] += priced(cells, technology.cell_area_um2);
      silicon.leakage_watts[std::get<Unit>(key)] +=
          priced(cells, technology.cell_leakage_nw) * 1e-9;
    }
    for (std::size_t unit = 0; unit < sram_kib_.size(); ++unit) {
      silicon.area_um2[unit] += sram_kib_[unit] * technology.sram_area_um2_per_kib;
      silicon.leakage_watts[unit] += sram_kib_[unit] * technology.sram_leakage_nw_per_kib * 1e-9;
    }
    return silicon;
  }

 private:
  std::map<std::tuple<Unit, std::string_view, int>, Cells> cells_;
  PerUnit<double> sram_kib_;
};

void need_streams(Inventory& inventory, const Hardware& hardware, const Command& command) {
  const StreamFormat& format = command.format;
  const double units = hardware.array.units;
  const double lanes = command.convolves() ? units * hardware.array.lanes : 0;
  const double input_lanes = 1.0 * hardware.array.clusters() * hardware.array.lanes;
  Cells sources = blocks::number_sources(format);
  // A lane's Sobol constants change only between passes, so they cost area but no clocks.
  if (format.generator == GeneratorKind::kSobol) sources.flip_flops = sources.xors;
  inventory.need(Unit::kGenerators, "sources", sources * input_lanes, format.generator);
  inventory.need(
      Unit::kGenerators, "comparators",
      (blocks::comparator(format) + blocks::level_registers(format)) * (lanes + input_lanes));
  inventory.need(Unit::kArray, format.encoding == Encoding::kBipolar ? "xnor lanes" : "and lanes",
                 blocks::lane(format) * lanes, format.adder);
  inventory.need(Unit::kArray, "outputs", blocks::unit_output(hardware) * units);
  inventory.need(Unit::kOutputCounters, "counters", blocks::output_counter() * units);
  inventory.need_sram(Unit::kArray, count_buffers(hardware, command).bytes);
}

void need_binary_array(Inventory& inventory, const Hardware& hardware, const Command& command) {
  const StreamFormat& format = command.format;
  const double units = hardware.array.units;
  const double lanes = hardware.array.lanes;
  inventory.need(
      Unit::kArray, "binary lanes",
      blocks::lane(format) * (units * lanes) +
          blocks::operand_register(format) * ((units + hardware.array.clusters()) * lanes) +
          blocks::binary_unit_output(hardware, format) * units);
  inventory.need(Unit::kOutputCounters, "counters", cells::accumulator(kAccumulatorBits) * units);
  if (command.fan_in() <= hardware.array.lanes) return;
  inventory.need_sram(Unit::kArray, units * kStripePixels * kAccumulatorBits / 8);
}

void need_stage(Inventory& inventory, const Hardware& hardware, const Command& command,
                std::int32_t index) {
  const Stage& stage = command.stages[index];
  const Unit unit = unit_of(circuit(stage).kind);
  const blocks::StageCells cells = blocks::stage(command, index);
  inventory.need(unit, "stage",
                 cells.on_values * hardware.stages.width + cells.on_streams * hardware.array.units,
                 stage.circuit);
  inventory.need_sram(unit, cells.delay_bytes * hardware.array.units);
  if (unit != Unit::kDropout) return;
  inventory.need(unit, "masks", stage.get<MaskFormat>().cells());
  inventory.need(unit, "enables", blocks::clock_enable() * hardware.array.units);
}

}  // namespace

Silicon measure_silicon(const Hardware& hardware, const std::vector<Command>& commands,
                        const Technology& technology) {
  Inventory inventory;
  inventory.need(Unit::kSequencer, "control", blocks::sequencer());
  inventory.need(Unit::kDma, "control", blocks::dma(hardware));
  inventory.need_sram(Unit::kDma, 1.0 * hardware.dma.outstanding * hardware.dma.burst_bytes);
  inventory.need_sram(Unit::kScratchpad, static_cast<double>(hardware.scratchpad.bytes()));
  for (const Command& command : commands) {
    if (command.makes_streams()) {
      (command.format.binary() ? need_binary_array : need_streams)(inventory, hardware, command);
    }
    inventory.need(Unit::kOutputCounters, "scalers",
                   blocks::scaler(command.opcode) * hardware.stages.width);
    for (std::int32_t index = 0; index < command.stage_count; ++index) {
      need_stage(inventory, hardware, command, index);
    }
  }
  return inventory.price(technology);
}

}  // namespace scdcnn
