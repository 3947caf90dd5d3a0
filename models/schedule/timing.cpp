#include "scdcnn/schedule/timing.hpp"

namespace scdcnn {
namespace {

/// A cluster shares its inputs, so its filters must belong to one group.
std::int64_t filter_sets(const Command& command, const Range& channels, std::int32_t cluster) {
  const std::int32_t filters = command.group_filters();
  const std::int32_t head =
      std::min(channels.size(), (filters - channels.begin % filters) % filters);
  const std::int32_t rest = channels.size() - head;
  return ceil_div(head, cluster) + std::int64_t{rest / filters} * ceil_div(filters, cluster) +
         ceil_div(rest % filters, cluster);
}

/// Units in a row, through which the work passes in equal portions. The first portion visits each
/// unit in turn, and the slowest unit sets the pace for the rest.
class Pipeline {
 public:
  explicit Pipeline(std::int64_t portions) : portions_(portions) {}

  Interval add(Cycles busy, Cycles depth) {
    const Cycles begin = first_;
    const Cycles portion = ceil_div(busy, portions_);
    first_ += portion + depth;
    rest_ = std::max(rest_, busy - portion);
    return {begin, end()};
  }
  Cycles end() const { return first_ + rest_; }

 private:
  std::int64_t portions_;
  Cycles first_ = 0;
  Cycles rest_ = 0;
};

}  // namespace

ArrayPlan plan_array(const Hardware& hardware, const Command& command, const Box& neurons) {
  const std::int32_t clusters = hardware.array.clusters();
  const std::int64_t slices = ceil_div<std::int64_t>(command.fan_in(), hardware.array.lanes);

  ArrayPlan plan;
  plan.sets =
      neurons.pixels() * filter_sets(command, neurons.channels, hardware.array.cluster_units());
  plan.passes = slices;
  plan.rounds = ceil_div<std::int64_t>(plan.sets, clusters);
  // Only the smallest gang for each number of passes can be the best.
  for (std::int64_t passes = slices; passes > 1;) {
    const std::int64_t gang = ceil_div(slices, passes - 1);
    if (gang > clusters) break;
    passes = ceil_div(slices, gang);
    const std::int64_t rounds = ceil_div(plan.sets, clusters / gang);
    if (rounds * passes <= plan.rounds * plan.passes) {
      plan.gang = static_cast<std::int32_t>(gang);
      plan.passes = passes;
      plan.rounds = rounds;
    }
  }

  // With one pass, weights stay in their units. Otherwise each round reads them again, once for all
  // the gangs that hold the same filters.
  const std::int64_t weight_reads =
      plan.passes == 1 ? 1 : ceil_div<std::int64_t>(neurons.pixels(), clusters / plan.gang);
  plan.weight_bytes = weight_reads * neurons.channels.size() * command.filter_bytes();
  plan.input_bytes = plan.sets * command.fan_in() * command.input.format.bytes();
  plan.cycles_per_pass = std::max<Cycles>(
      command.format.length, ceil_div(plan.input_bytes + plan.weight_bytes,
                                      plan.rounds * plan.passes * hardware.scratchpad.port_bytes));
  return plan;
}

Bytes moved_bytes(const Command& command, const Tile& tile) {
  Bytes read = command.convolves() ? 0 : command.input.format.bytes();
  if (command.opcode == Opcode::kAdd) read += command.addend.format.bytes();
  return tile.source().size() * read + tile.output.size() * command.output.format.bytes();
}

TileTiming time_tile(const Hardware& hardware, const Command& command, const Tile& tile) {
  const Box& source = tile.source();
  const Cycles depth = hardware.stages.pipeline_cycles;
  const auto cycles_for = [&](std::int64_t values, Bytes bytes) {
    return std::max(ceil_div<Cycles>(values, hardware.stages.width),
                    ceil_div<Cycles>(bytes, hardware.scratchpad.port_bytes));
  };

  TileTiming timing;
  if (command.convolves()) timing.plan = plan_array(hardware, command, source);
  const ArrayPlan& plan = timing.plan;
  Pipeline pipeline(command.convolves() ? plan.rounds : source.pixels());

  if (command.convolves()) {
    timing.array = pipeline.add(plan.rounds * plan.passes * plan.cycles_per_pass,
                                hardware.array.pipeline_cycles + bits_for(plan.gang - 1));
  }
  timing.output_counters =
      pipeline.add(cycles_for(source.size(), moved_bytes(command, tile)), depth);
  for (std::int32_t index = 0; index < command.stage_count; ++index) {
    const std::int64_t reads = tile.before[index + 1].size() * command.stages[index].inputs();
    timing.stages[index] =
        pipeline.add(cycles_for(reads, reads * line_buffer_bytes(command, index)), depth);
  }
  timing.cycles = pipeline.end();
  return timing;
}

}  // namespace scdcnn
