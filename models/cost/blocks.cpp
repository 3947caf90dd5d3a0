#include "scdcnn/cost/blocks.hpp"

#include "scdcnn/interface/register_table.hpp"

namespace scdcnn::blocks {

Cells number_sources(const StreamFormat& format) {
  // The two Sobol sequences are shared by the whole array, and a lane adds only its constants.
  const Cells source = format.generator == GeneratorKind::kSobol
                           ? cells::xors(format.level_bits())
                           : cells::flip_flops(format.lfsr_width) + cells::xors(3);
  return source * (2.0 / format.sharing);
}

Cells comparator(const StreamFormat& format) { return cells::comparator(format.level_bits()); }

Cells level_registers(const StreamFormat& format) {
  return cells::flip_flops(2 * (format.level_bits() + 1));
}

Cells operand_register(const StreamFormat& format) {
  return cells::flip_flops(format.level_bits());
}

Cells binary_unit_output(const Hardware& hardware, const StreamFormat& format) {
  return cells::accumulator(2 * format.level_bits() + bits_for(hardware.array.lanes - 1));
}

Cells lane(const StreamFormat& format) {
  // In a tree of carry-save adders, each bit of each partial product takes one full adder.
  if (format.binary()) return cells::multiplier(format.level_bits(), format.level_bits());
  const Cells multiplier =
      format.encoding == Encoding::kBipolar ? cells::xors(1) : cells::gates(1) + cells::xors(1);
  switch (format.adder) {
    case Adder::kApproximate: return multiplier + cells::gates(0.5) + cells::adder(0.5);
    case Adder::kMux: return multiplier + cells::muxes(1);
    case Adder::kExact: break;
  }
  return multiplier + cells::adder(1);
}

Cells unit_output(const Hardware& hardware) {
  return cells::accumulator(bits_for(hardware.array.lanes) + 1);
}

Cells output_counter() { return cells::accumulator(kTotalBits); }

Cells scaler(Opcode opcode) {
  if (opcode != Opcode::kAdd) return kScalerCells;
  return kScalerCells + cells::multiplier(kFractionBits + 1, kFractionBits + 1) * 2 +
         cells::adder(2 * kFractionBits + 2);
}

StageCells stage(const Command& command, std::int32_t index) {
  const Stage& stage = command.stages[index];
  const StageCircuit& made = circuit(stage);
  const Sizing sizing{stage, command.format, command.bits_before(index)};
  if (made.streams() == 0) return {made.cells(sizing), {}};
  return {made.value_cells(sizing), made.cells(sizing),
          static_cast<double>(made.delay(stage) * stage.inputs() * sizing.input_bits) / 8};
}

Cells clock_enable() { return cells::flip_flops(1) + cells::gates(1); }

Cells sequencer() {
  constexpr double kLoopCounters = 8;
  return cells::flip_flops(32.0 * std::size(registers::kRegisters) + 8.0 * sizeof(Command)) +
         cells::accumulator(32) * kLoopCounters;
}

Cells dma(const Hardware& hardware) {
  constexpr double kAddressLevels = 4;
  return cells::accumulator(hardware.bus.address_bits) * kAddressLevels +
         cells::flip_flops(8.0 * hardware.bus.width_bytes);
}

}  // namespace scdcnn::blocks
