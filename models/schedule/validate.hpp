// Guest software can put anything in a command. One that passes here stays inside its memory and
// inside the datapath's number ranges, whatever the bytes of its tensors are.
#pragma once

#include <cstdint>
#include <string_view>

#include "scdcnn/interface/command.hpp"
#include "scdcnn/interface/hardware.hpp"
#include "scdcnn/interface/image.h"

namespace scdcnn {

/// What is wrong with the command's arithmetic, apart from its tiles and addresses; empty if
/// nothing.
std::string_view find_fault(const Command& command);

/// What keeps the command from running as part of this image; empty if nothing.
std::string_view find_fault(const Command& command, const scdcnn_image_header& header,
                            const Hardware& hardware);

}  // namespace scdcnn
