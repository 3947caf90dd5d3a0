// The cells of the accelerator's fixed blocks. Area counts them once for each instance, and energy
// once for each clock on which an instance works.
#pragma once

#include "scdcnn/circuits/cells.hpp"
#include "scdcnn/interface/command.hpp"
#include "scdcnn/interface/hardware.hpp"

namespace scdcnn::blocks {

/// The random numbers of one lane of a cluster, for its input and for all its weights.
Cells number_sources(const StreamFormat& format);
/// The comparator that makes one stream.
Cells comparator(const StreamFormat& format);
/// The level that a comparator holds, and the one that is loaded meanwhile for the next pass.
Cells level_registers(const StreamFormat& format);
/// One lane's multiplier and its share of the adder.
Cells lane(const StreamFormat& format);
/// For a binary array: the register of one input or weight.
Cells operand_register(const StreamFormat& format);
/// For a binary array: a unit's sum, and its port on the tree that gangs units.
Cells binary_unit_output(const Hardware& hardware, const StreamFormat& format);
/// A unit's count register, and its port on the tree that gangs units.
Cells unit_output(const Hardware& hardware);
/// One output counter.
Cells output_counter();
/// One of the `stages.width` scalers. For kAdd, the adder in front of it is included.
Cells scaler(Opcode opcode);
struct StageCells {
  /// These come `stages.width` times, and take one input a cycle.
  Cells on_values;
  /// These come once for each unit, and work on every clock of a stream.
  Cells on_streams;
  double delay_bytes = 0;
};
StageCells stage(const Command& command, std::int32_t index);
/// What stops the clock of a unit whose neuron is dropped.
Cells clock_enable();
/// The register file, the current command and the tile counters.
Cells sequencer();
Cells dma(const Hardware& hardware);

}  // namespace scdcnn::blocks
