#include "scdcnn/compiler/compiler.hpp"

#include <cstring>

#include "scdcnn/compiler/lowering.hpp"
#include "scdcnn/compiler/parameters.hpp"
#include "scdcnn/compiler/placement.hpp"
#include "scdcnn/compiler/ranges.hpp"
#include "scdcnn/graph/reference.hpp"

namespace scdcnn::compiler {
namespace {

/// Parameters start on a multiple of this, so that their first burst is seldom a short one.
constexpr Bytes kParameterAlignment = 256;

void lay_out_image(Program& program) {
  auto end = static_cast<Bytes>(sizeof program.header + program.commands.size() * sizeof(Command));
  const auto reserve = [&end](Bytes bytes) {
    const Bytes offset = round_up(end, kParameterAlignment);
    end = offset + bytes;
    return offset;
  };
  for (Command& command : program.commands) {
    command.table_offset = reserve(command.table_entries * Bytes{sizeof(std::int32_t)});
    command.channels_offset = reserve(command.shape.channels * Bytes{sizeof(ChannelRegisters)});
    command.weights_offset = reserve(command.shape.channels * command.filter_bytes());
    if (command.input.space == Space::kProgram) {
      command.input.offset = reserve(command.input.image_bytes());
    }
  }
  program.header.image_bytes = static_cast<std::uint64_t>(end);
}

scdcnn_tensor describe_tensor(const Operand& operand, double range) {
  return {static_cast<std::uint32_t>(operand.shape.height),
          static_cast<std::uint32_t>(operand.shape.width),
          static_cast<std::uint32_t>(operand.shape.channels),
          static_cast<std::uint32_t>(operand.format.bits),
          static_cast<std::uint32_t>(operand.format.is_signed),
          static_cast<float>(range / (operand.format.highest() + 1))};
}

void write_header_and_commands(Program& program, double input_range) {
  program.header.input = describe_tensor(program.commands.front().input, input_range);
  program.header.output =
      describe_tensor(program.commands.back().output, program.layers.back().output_range);
  const std::size_t command_bytes = program.commands.size() * sizeof(Command);
  program.image.resize(std::max(program.image.size(), sizeof program.header + command_bytes));
  std::memcpy(program.image.data(), &program.header, sizeof program.header);
  std::memcpy(program.image.data() + sizeof program.header, program.commands.data(), command_bytes);
}

}  // namespace

Program plan(const graph::Graph& graph, const Settings& settings, std::uint64_t seed) {
  Program program = lower(graph, settings, seed);
  scdcnn_image_header& header = program.header;
  header.magic = SCDCNN_IMAGE_MAGIC;
  header.format = SCDCNN_IMAGE_FORMAT;
  header.units = static_cast<std::uint32_t>(settings.hardware.array.units);
  header.lanes = static_cast<std::uint32_t>(settings.hardware.array.lanes);
  header.scratchpad_kib = static_cast<std::uint32_t>(settings.hardware.scratchpad.kib);
  header.commands = static_cast<std::uint32_t>(program.commands.size());
  place(program, graph, settings);
  lay_out_image(program);
  write_header_and_commands(program, 1);
  return program;
}

std::int64_t images_to_keep(const Program& program, const graph::Graph& graph) {
  constexpr std::int64_t kMostImages = 128;
  constexpr std::int64_t kMostElements = 1 << 24;
  constexpr std::int64_t kMostBitMacs = std::int64_t{1} << 41;
  if (std::ranges::none_of(program.commands, needs_fit)) return 0;
  std::int64_t bit_macs = 1;
  for (const Command& command : program.commands) {
    bit_macs += command.shape.size() * command.fan_in() * command.format.length;
  }
  return std::clamp<std::int64_t>(
      std::min(kMostBitMacs / bit_macs, kMostElements / tensor_elements(graph)), 1, kMostImages);
}

void fill(Program& program, const graph::Graph& graph, const Calibration& calibration) {
  const std::vector<double> ranges = choose_ranges(program, graph, calibration);
  program.image.resize(program.header.image_bytes);
  const auto write_all = [&](const FitInputs* fit) {
    for (std::size_t index = 0; index < program.commands.size(); ++index) {
      write_parameters(program, index, graph, calibration, ranges, fit);
    }
  };
  if (images_to_keep(program, graph) == 0) {
    write_all(nullptr);
  } else {
    std::vector<std::vector<float>> expected(graph.nodes.size());
    graph::evaluate(graph, calibration.kept(),
                    [&](graph::NodeId node, std::span<const float> tensor) {
                      expected[node].assign(tensor.begin(), tensor.end());
                    });
    Rehearsal rehearsal(program, calibration.kept(), ranges.front());
    const FitInputs fit{graph, calibration, expected, rehearsal};
    write_all(&fit);
  }
  for (Layer& layer : program.layers) layer.output_range = ranges[layer.output()];
  write_header_and_commands(program, ranges.front());
}

}  // namespace scdcnn::compiler
