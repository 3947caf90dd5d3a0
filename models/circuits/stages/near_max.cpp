#include "scdcnn/circuits/stages/near_max.hpp"

#include <bit>
#include <span>

#include "scdcnn/circuits/stage.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scdcnn/circuits/stages/near_max.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "scdcnn/circuits/stages/state_machines-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scdcnn::stages::HWY_NAMESPACE {

class NearMax final : public StreamCircuit, StateMachines<std::int32_t> {
 public:
  explicit NearMax(const StreamStep& step)
      : id_(step.stage.circuit),
        length_(step.format.length),
        segment_(step.stage.get<SegmentRegisters>().clocks),
        choice_bits_(bits_for(step.stage.inputs())),
        input_(step.input),
        output_(step.output),
        sums_(input_.box()),
        winners_(output_.box()) {
    for (std::int64_t pixel = 0; pixel < output_.box().pixels(); ++pixel) {
      for_each_tap(step.stage.window, input_.box(), output_.box().pixel(pixel),
                   [&](const Pixel& tap) { taps_.push_back(input_.offset(tap)); });
      ends_.push_back(taps_.size());
    }
    if (id_ != CircuitId::kCurrentSegment) return;
    packed_ = step.from_state_machine && segment_ <= kWordClocks;
    for (std::int32_t clock = 0; clock < (packed_ ? 1 : segment_); ++clock)
      delayed_.emplace_back(input_.box());
  }

  void clock(std::int32_t time) override {
    if (id_ == CircuitId::kEachClock) return forward_best(input_.data(), input_.data());
    if (packed_) return clock_packed(time);
    if (id_ == CircuitId::kLeader) {
      forward_best(sums_.data(), input_.data());
      return add_input<false>(nullptr);
    }
    if (id_ == CircuitId::kPreviousSegment) {
      forward_winners(input_.data());
      add_input<false>(nullptr);
    } else {
      std::int32_t* const delayed = delayed_[time % segment_].data();
      if (time >= segment_) forward_winners(delayed);
      if (time < length_) add_input<true>(delayed);
    }
    if ((time + 1) % segment_ != 0) return;
    choose(sums_.data(), winners_.data());
    sums_.fill(0);
  }

  std::vector<Reading> read(std::int64_t pixel, std::int32_t channel) const override {
    Signals choices(output_.box());
    const bool held = !packed_ && id_ != CircuitId::kEachClock && id_ != CircuitId::kLeader;
    if (!held) choose((id_ == CircuitId::kEachClock ? input_ : sums_).data(), choices.data());
    const std::int64_t at = pixel * output_.box().channels.size() + channel;
    return {{"choice", choice_bits_, (held ? winners_ : choices).data()[at]}};
  }

 private:
  void choose(const std::int32_t* scores, std::int32_t* taps) const {
    find_best(scores, taps,
              [](std::int32_t tap, std::int64_t /*at*/) HWY_ATTR { return all(tap); });
  }

  /// For current-segment on plain bits: a segment is one word, and the winner's word is forwarded.
  void clock_packed(std::int32_t time) {
    const V bit = all(static_cast<std::int32_t>(1U << time % segment_));
    const std::int32_t* const input = input_.data();
    std::int32_t* const words = delayed_.front().data();
    std::int32_t* const winners = winners_.data();
    std::int32_t* const output = output_.data();
    for (std::int64_t at = 0, end = output_.size(); at < end; at += kWidth) {
      store(signal_of(hn::TestBit(load(winners + at), bit)), output + at);
    }
    for (std::int64_t at = 0, end = input_.size(); at < end; at += kWidth) {
      store(hn::Or(hn::AndNot(bit, load(words + at)),
                   hn::IfThenElseZero(hn::Gt(load(input + at), all(0)), bit)),
            words + at);
    }
    if ((time + 1) % segment_ != 0) return;
    std::transform(words, words + input_.size(), sums_.data(),
                   [](std::uint32_t word) HWY_ATTR { return __builtin_popcount(word); });
    find_best(sums_.data(), winners,
              [=](std::int32_t /*tap*/, std::int64_t at) HWY_ATTR { return load(words + at); });
  }

  /// A pixel's last vector may reach into the next pixel, which is written after it.
  template <class Visit>
  HWY_INLINE void for_each_vector(Visit visit) const {
    const std::int64_t channels = output_.box().channels.size();
    const std::int64_t* const taps = taps_.data();
    std::size_t begin = 0;
    std::int64_t first = 0;
    for (const std::size_t end : ends_) {
      for (std::int64_t channel = 0; channel < channels; channel += kWidth) {
        visit(std::span(taps + begin, end - begin), channel, first + channel);
      }
      begin = end;
      first += channels;
    }
  }

  template <class Payload>
  HWY_INLINE void find_best(const std::int32_t* scores, std::int32_t* out, Payload payload) const {
    for_each_vector([=](auto taps, std::int64_t channel, std::int64_t at) HWY_ATTR {
      V best = load(scores + taps[0] + channel);
      V result = payload(0, taps[0] + channel);
      for (std::int32_t tap = 1; tap < std::ssize(taps); ++tap) {
        const V score = load(scores + taps[tap] + channel);
        result = hn::IfThenElse(hn::Gt(score, best), payload(tap, taps[tap] + channel), result);
        best = hn::Max(best, score);
      }
      store(result, out + at);
    });
  }

  void forward_best(const std::int32_t* scores, const std::int32_t* signals) {
    find_best(scores, output_.data(),
              [=](std::int32_t /*tap*/, std::int64_t at) HWY_ATTR { return load(signals + at); });
  }

  void forward_winners(const std::int32_t* signals) {
    const std::int32_t* const winners = winners_.data();
    std::int32_t* const out = output_.data();
    for_each_vector([=](auto taps, std::int64_t channel, std::int64_t at) HWY_ATTR {
      V winner = load(winners + at);
      V result = load(signals + taps[0] + channel);
      for (const std::int64_t tap : taps.subspan(1)) {
        winner = hn::Sub(winner, all(1));
        result = hn::IfThenElse(hn::Eq(winner, all(0)), load(signals + tap + channel), result);
      }
      store(result, out + at);
    });
  }

  template <bool kCopy>
  void add_input(std::int32_t* copy) {
    const std::int32_t* const input = input_.data();
    std::int32_t* const sums = sums_.data();
    for (std::int64_t at = 0, end = input_.size(); at < end; at += kWidth) {
      const V signal = load(input + at);
      store(hn::Add(load(sums + at), signal), sums + at);
      if constexpr (kCopy) store(signal, copy + at);
    }
  }

  CircuitId id_;
  std::int32_t length_;
  std::int32_t segment_;
  int choice_bits_;
  const Signals& input_;
  Signals& output_;
  Signals sums_;
  Signals winners_;
  bool packed_ = false;
  std::vector<Signals> delayed_;
  /// Where each output pixel's taps lie in the input, and where its list ends.
  std::vector<std::int64_t> taps_;
  std::vector<std::size_t> ends_;
};

std::unique_ptr<StreamCircuit> new_near_max(const StreamStep& step) {
  return std::make_unique<NearMax>(step);
}

}  // namespace scdcnn::stages::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scdcnn::stages {
namespace {

HWY_EXPORT(new_near_max);

std::unique_ptr<StreamCircuit> make(const StreamStep& step) {
  return HWY_DYNAMIC_DISPATCH(new_near_max)(step);
}

std::int32_t segment_of(const Stage& stage) { return stage.get<SegmentRegisters>().clocks; }

bool segment_fits(const Stage& stage, const StreamFormat& format) {
  return std::has_single_bit(static_cast<std::uint32_t>(segment_of(stage))) &&
         segment_of(stage) > 0 && segment_of(stage) <= format.length;
}

/// Sums over `clocks`, the tree that compares them, and the multiplexer that it steers.
Cells chooser_cells(const Sizing& sizing, std::int32_t clocks) {
  const auto taps = static_cast<double>(sizing.stage.inputs());
  const int bits = sizing.wires();
  const int more_bits = bits_for(clocks - 1);
  const Cells sum =
      cells::accumulator(bits) + cells::counter(more_bits) + cells::gates(bits + more_bits);
  return sum * (clocks > 1 ? taps : 0) + cells::saturation(bits + more_bits) * (taps - 1) +
         cells::gates((bits + 1) * taps) + cells::flip_flops(2 * bits);
}

Cells segment_cells(const Sizing& sizing) {
  const std::int32_t segment = segment_of(sizing.stage);
  return chooser_cells(sizing, segment) + cells::counter(bits_for(segment - 1)) +
         cells::flip_flops(bits_for(sizing.stage.inputs() - 1));
}

}  // namespace

const StageCircuit kPreviousSegment{.name = "previous-segment",
                                    .kind = StageKind::kMaxPooling,
                                    .on_streams = make,
                                    .cells = segment_cells,
                                    .accepts = segment_fits};

const StageCircuit kCurrentSegment{.name = "current-segment",
                                   .kind = StageKind::kMaxPooling,
                                   .on_streams = make,
                                   .delay = segment_of,
                                   .cells = segment_cells,
                                   .accepts = segment_fits};

const StageCircuit kEachClock{
    .name = "each-clock",
    .kind = StageKind::kMaxPooling,
    .on_streams = make,
    .cells = [](const Sizing& sizing) { return chooser_cells(sizing, 1); }};

const StageCircuit kLeader{
    .name = "leader",
    .kind = StageKind::kMaxPooling,
    .on_streams = make,
    .cells = [](const Sizing& sizing) { return chooser_cells(sizing, sizing.format.length); }};

}  // namespace scdcnn::stages
#endif
