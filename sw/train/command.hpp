// What `scdcnn train` does, inside the program that has LibTorch.
#pragma once

#include "scdcnn/cli/arguments.hpp"

namespace scdcnn::train {

void execute(const cli::Arguments& arguments);

}  // namespace scdcnn::train
