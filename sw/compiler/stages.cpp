#include "scdcnn/compiler/stages.hpp"

#include <cmath>

#include "scdcnn/circuits/stages/accumulate.hpp"
#include "scdcnn/common/input_error.hpp"

namespace scdcnn::compiler {
namespace {

using Function = graph::Activation::Kind;

bool needs_table(const graph::Activation& activation) {
  return activation.kind == Function::kTanh || activation.kind == Function::kSigmoid;
}

stages::AccumulateRegisters bounds_and_slope(const graph::Activation& activation, double range) {
  if (activation.kind == Function::kLeakyRelu)
    return {.low = -kMaxValue, .slope = to_value(activation.slope, 1)};
  return {.low = to_value(std::min(activation.low, activation.high), range),
          .high = to_value(activation.high, range)};
}

double set_activation(Stage& stage, std::span<std::int32_t> table,
                      const graph::Activation& activation, const TensorStatistics& input,
                      double output_range) {
  if (!needs_table(activation)) {
    stage.set(bounds_and_slope(activation, output_range));
    return output_range;
  }
  // Past here the function is flat to within a code.
  const double flat = activation.kind == Function::kTanh ? 5 : 10;
  const double input_range = std::min(flat, 4 * input.peak());
  for (std::size_t entry = 0; entry < table.size(); ++entry) {
    const double x =
        (2.0 * static_cast<double>(entry) / stages::kActivationSteps - 1) * input_range;
    table[entry] = to_value(activation(static_cast<float>(x)), output_range);
  }
  return input_range;
}

}  // namespace

bool is_stage(const graph::Node& node) {
  return std::holds_alternative<graph::Pooling>(node.operation) ||
         std::holds_alternative<graph::Activation>(node.operation) ||
         std::holds_alternative<graph::Lrn>(node.operation);
}

Stage make_stage(const graph::Node& node, const Numerics& numerics) {
  Stage stage;
  stage.height = node.shape.height;
  stage.width = node.shape.width;
  if (const auto* pooling = std::get_if<graph::Pooling>(&node.operation)) {
    stage.circuit = pooling->kind == graph::Pooling::Kind::kMax ? numerics.max_pooling
                                                                : numerics.average_pooling;
    stage.window = pooling->window;
    stage.count_padding = pooling->count_padding ? 1 : 0;
  } else if (const auto* activation = std::get_if<graph::Activation>(&node.operation)) {
    stage.circuit = numerics.activation;
    // The slope decides whether the circuit has a multiplier, which area must know without weights.
    stage.set(bounds_and_slope(*activation, 1));
    if (needs_table(*activation)) stage.table_entries = stages::kActivationSteps + 1;
  } else {
    throw InputError("node '" + node.name + "': LRN has no circuit");
  }
  return stage;
}

double set_binary_stage(Stage& stage, std::span<std::int32_t> table, const graph::Node& node,
                        const TensorStatistics& input, double output_range) {
  if (const auto* activation = std::get_if<graph::Activation>(&node.operation)) {
    return set_activation(stage, table, *activation, input, output_range);
  }
  return output_range;
}

std::int32_t to_value(double number, double range) {
  return static_cast<std::int32_t>(
      std::lround(std::clamp<double>(number / range * kOne, -kMaxValue, kMaxValue)));
}

}  // namespace scdcnn::compiler
