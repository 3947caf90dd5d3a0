// Searches for a command's tile size and loop order, with an estimate of the cycles that each
// takes.
#pragma once

#include <cstdint>

#include "scdcnn/interface/command.hpp"
#include "scdcnn/interface/hardware.hpp"

namespace scdcnn::compiler {

/// The scratchpad that the smallest tile needs.
Bytes least_buffer_bytes(Command command, std::int32_t batch);

/// Weighs one image's latency and the batch's throughput alike. `room` is at least the above.
Tiling choose_tiling(Command command, const Hardware& hardware, std::int32_t batch, Bytes room);

}  // namespace scdcnn::compiler
