// Works out a command's numbers, and writes its weights, channel registers and table into the
// image.
#pragma once

#include <vector>

#include "scdcnn/compiler/calibration.hpp"
#include "scdcnn/compiler/program.hpp"

namespace scdcnn::compiler {

void write_parameters(Program& program, std::size_t index, const graph::Graph& graph,
                      const Calibration& calibration, const std::vector<double>& ranges);

}  // namespace scdcnn::compiler
