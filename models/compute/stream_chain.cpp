#include "scdcnn/compute/stream_chain.hpp"

#include <cmath>
#include <deque>

#include "scdcnn/circuits/clock_counts.hpp"
#include "scdcnn/common/parallel.hpp"

namespace scdcnn {
namespace {

std::vector<Range> split(const Range& range, std::int64_t most, std::int32_t multiple = 1) {
  const std::int64_t parts = ceil_div<std::int64_t>(range.size(), std::max<std::int64_t>(most, 1));
  const auto size =
      round_up(static_cast<std::int32_t>(ceil_div<std::int64_t>(range.size(), parts)), multiple);
  std::vector<Range> ranges;
  for (std::int32_t begin = range.begin; begin < range.end; begin += size) {
    ranges.push_back({begin, std::min(begin + size, range.end)});
  }
  return ranges;
}

/// Wide neurons need large blocks to pay for making their streams. Narrow ones spend their time in
/// the stages, whose states should stay in the first cache level.
std::vector<Box> choose_blocks(const Command& command, const Box& source, const Box& result) {
  constexpr std::int64_t kMostLevels = 1 << 22;
  const std::int64_t fan_in = std::max<std::int64_t>(command.fan_in(), 1);
  const bool few_pixels = result.pixels() <= result.images.size() && thread_count() > 1;
  const std::vector<Range> channel_runs = split(
      result.channels,
      std::clamp<std::int64_t>(few_pixels ? ceil_div(result.channels.size(), thread_count()) : 256,
                               16, std::clamp<std::int64_t>(kMostLevels / fan_in, 16, 256)),
      16);
  const std::int64_t source_pixels =
      std::min(std::clamp<std::int64_t>(48 * fan_in, 2048, 65536) / channel_runs.front().size(),
               kMostLevels / fan_in);
  const std::int64_t shares = ceil_div<std::int64_t>(thread_count(), std::ssize(channel_runs));
  const std::int64_t pixels = std::clamp<std::int64_t>(
      source_pixels * result.pixels() / source.pixels(), 1, ceil_div(result.pixels(), shares));
  // Overlapping windows are computed again at each cut, so parts of an image are near to square.
  const std::int64_t image_pixels = result.pixels() / result.images.size();
  const std::vector<Range> column_runs =
      split(result.columns,
            std::max(pixels / result.rows.size(),
                     static_cast<std::int64_t>(2 * std::sqrt(static_cast<double>(pixels)))));
  std::vector<Box> blocks;
  for (const Range& images : split(result.images, pixels / image_pixels)) {
    for (const Range& rows : split(result.rows, pixels / column_runs.front().size())) {
      for (const Range& columns : column_runs) {
        for (const Range& channels : channel_runs)
          blocks.push_back({images, rows, columns, channels});
      }
    }
  }
  return blocks;
}

class Chain {
 public:
  Chain(const Command& command, const Box& block, const ChannelRegisters* registers,
        std::int32_t first_channel, const SourceMaker& make_source)
      : length_(command.format.length), totals_(block) {
    const std::int32_t stages = command.stream_stages();
    const Tile part = tile_making(command, stages, block);
    const auto registers_of = [&](const Signals& signals) {
      return registers + signals.box().channels.begin - first_channel;
    };
    Signals& source = signals_.emplace_back(part.source());
    for (auto& made : make_source(registers_of(source), source)) add(std::move(made), 0, source);
    for (std::int32_t index = 0; index < stages; ++index) {
      const Stage& stage = command.stages[index];
      const Signals& input = signals_.back();
      Signals& output = signals_.emplace_back(part.before[index + 1]);
      add(circuit(stage).on_streams({stage, command.format, command.shape_before(index),
                                     command.bits_before(index), registers_of(output), input,
                                     output,
                                     index > 0 && !pools(circuit(command.stages[index - 1]).kind)}),
          index + 1, output, circuit(stage).delay(stage));
    }
    add(make_counters(signals_.back(), totals_), stages + 1, totals_);
  }

  const Signals& run(TileWatcher* watcher) {
    for (std::int32_t time = 0; time < length_ + delay_; ++time) {
      for (const Link& link : links_) {
        if (!link.clocks.contains(time)) continue;
        if (watcher != nullptr) watcher->before(link.step, time, *link.circuit, link.output->box());
        link.circuit->clock(time - link.clocks.begin);
        if (watcher != nullptr) watcher->after(link.step, time, *link.output);
      }
    }
    return totals_;
  }

 private:
  struct Link {
    std::unique_ptr<StreamCircuit> circuit;
    Range clocks;
    std::int32_t step;
    const Signals* output;
  };

  void add(std::unique_ptr<StreamCircuit> circuit, std::int32_t step, const Signals& output,
           std::int32_t delay = 0) {
    links_.push_back({std::move(circuit), {delay_, delay_ + length_ + delay}, step, &output});
    delay_ += delay;
  }

  std::int32_t length_;
  std::int32_t delay_ = 0;
  std::deque<Signals> signals_;
  Signals totals_;
  std::vector<Link> links_;
};

}  // namespace

Values run_stream_chain(const Command& command, const Tile& tile,
                        std::span<const ChannelRegisters> channels, const SourceMaker& make_source,
                        TileWatcher* watcher) {
  Values totals(tile.before[command.stream_stages()]);
  const Box& whole = totals.box();
  const std::vector<Box> blocks =
      watcher != nullptr ? std::vector{whole} : choose_blocks(command, tile.source(), whole);
  parallel_for(std::ssize(blocks), [&](std::int64_t index) {
    const Box& block = blocks[index];
    Chain chain(command, block, channels.data(), tile.source().channels.begin, make_source);
    const std::int32_t* found = chain.run(watcher).data();
    for (std::int64_t pixel = 0; pixel < block.pixels(); ++pixel) {
      std::copy_n(
          found + pixel * block.channels.size(), block.channels.size(),
          totals.at(whole.index(block.pixel(pixel))) + block.channels.begin - whole.channels.begin);
    }
  });
  return totals;
}

}  // namespace scdcnn
