#include "scdcnn/circuits/stages/divider_lrn.hpp"

#include "scdcnn/circuits/stage.hpp"
#include "scdcnn/circuits/stages/counter_activations.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scdcnn/circuits/stages/divider_lrn.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "scdcnn/circuits/stages/state_machines-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scdcnn::stages::HWY_NAMESPACE {

class DividerLrn final : public StreamCircuit, StateMachines<std::int16_t> {
 public:
  explicit DividerLrn(const StreamStep& step)
      : registers_(step.stage.get<DividerRegisters>()),
        span_(step.stage.channel_span),
        length_bits_(step.format.level_bits()),
        input_(step.input),
        output_(step.output),
        wide_(widen(step)),
        bits_(wide_),
        previous_(wide_),
        squares_(wide_),
        quotients_(wide_),
        shaper_(wide_),
        divider_(wide_),
        shaper_history_(wide_, registers_.history),
        divider_history_(wide_, registers_.history) {
    previous_.fill(-1);
    shaper_.fill(static_cast<std::int16_t>(registers_.shaper_states / 2));
    divider_.fill(static_cast<std::int16_t>(registers_.divider_states / 2));
  }

  void clock(std::int32_t time) override {
    read_input();
    square();
    divide(time);
    write_output();
  }

  std::vector<Reading> read(std::int64_t pixel, std::int32_t channel) const override {
    const std::int64_t at = pixel * wide_.channels.size() + channel;
    constexpr int kStateBits = bits_for(kMaxDividerStates - 1);
    return {{"shaper_state", kStateBits, shaper_.data()[at]},
            {"divider_state", kStateBits, divider_.data()[at]}};
  }

 private:
  /// With room for every neighbour. Those past the tensor's edge stay 0, and so do their squares.
  static Box widen(const StreamStep& step) {
    Box box = step.output.box();
    box.channels = step.stage.neighbours(box.channels);
    return box;
  }

  using Registers = VectorArray<std::int16_t>;
  using Wide = hn::ScalableTag<std::int32_t>;
  using Half = hn::Rebind<std::int16_t, Wide>;
  static constexpr std::int64_t kWideLanes = hn::MaxLanes(Wide());

  /// A row's last vector may reach into the next row, which is written after it.
  void read_input() {
    const Range channels = input_.box().channels;
    const std::int32_t* from = input_.data();
    std::int16_t* to = bits_.data() + channels.begin - wide_.channels.begin;
    for (std::int64_t pixels = wide_.pixels(), stride = wide_.channels.size(); pixels > 0;
         --pixels) {
      for (std::int64_t c = 0; c < channels.size(); c += kWideLanes) {
        const auto inside = hn::FirstN(Wide(), static_cast<std::size_t>(channels.size() - c));
        hn::StoreU(hn::DemoteTo(Half(), hn::IfThenElseZero(inside, hn::LoadU(Wide(), from + c))),
                   Half(), to + c);
      }
      from += channels.size();
      to += stride;
    }
  }

  void write_output() {
    const std::int32_t channels = output_.box().channels.size();
    const std::int16_t* from = quotients_.data();
    std::int32_t* to = output_.data();
    for (std::int64_t pixels = wide_.pixels(), stride = wide_.channels.size(); pixels > 0;
         --pixels) {
      for (std::int64_t c = 0; c < channels; c += kWideLanes) {
        hn::StoreU(hn::PromoteTo(Wide(), hn::LoadU(Half(), from + c)), Wide(), to + c);
      }
      from += stride;
      to += channels;
    }
  }

  void square() {
    const std::int16_t* const bits = bits_.data();
    std::int16_t* const previous = previous_.data();
    std::int16_t* const squares = squares_.data();
    for (std::int64_t at = 0, end = bits_.size(); at < end; at += kWidth) {
      const V bit = load(bits + at);
      store(hn::IfThenElse(hn::Lt(load(previous + at), all(0)), hn::Neg(bit), bit), squares + at);
      store(bit, previous + at);
    }
  }

  /// Element i's window starts at element i, so a row's outputs are its first elements.
  void divide(std::int32_t time) {
    // Any more would saturate the counter whatever the squares are.
    constexpr std::int32_t kMostStep = 1 << 12;
    const V intercept =
        all(std::clamp(spread(registers_.intercept, time, length_bits_), -kMostStep, kMostStep));
    const V shaper_top = all(registers_.shaper_states - 1);
    const V below_shaper_half = all(registers_.shaper_states / 2 - 1);
    const V divider_top = all(registers_.divider_states - 1);
    const V divider_half = all(registers_.divider_states / 2);
    const History::Slot shaper_history = shaper_history_.on(time);
    const History::Slot divider_history = divider_history_.on(time);
    const std::int32_t span = span_;
    const std::int16_t* const squares = squares_.data();
    const std::int16_t* const dividends = bits_.data() + (span - 1) / 2;
    std::int16_t* const shaper = shaper_.data();
    std::int16_t* const divider = divider_.data();
    std::int16_t* const quotients = quotients_.data();
    for (std::int64_t at = 0, end = bits_.size() - span + 1; at < end; at += kWidth) {
      V sum = intercept;
      for (std::int32_t tap = 0; tap < span; ++tap) sum = hn::Add(sum, load(squares + at + tap));
      const M divisor =
          shaper_history.pass(at, hn::Gt(count(shaper + at, sum, shaper_top), below_shaper_half));
      const M falls = hn::And(divisor, hn::Gt(load(divider + at), divider_half));
      const V rise = hn::IfThenElseZero(hn::Gt(load(dividends + at), all(0)), all(2));
      const V state = count(divider + at, hn::IfThenElse(falls, all(-1), rise), divider_top);
      store(signal_of(divider_history.pass(at, hn::Gt(state, divider_half))), quotients + at);
    }
  }

  DividerRegisters registers_;
  std::int32_t span_;
  int length_bits_;
  const Signals& input_;
  Signals& output_;
  Box wide_;
  Registers bits_;
  Registers previous_;
  Registers squares_;
  Registers quotients_;
  Registers shaper_;
  Registers divider_;
  History shaper_history_;
  History divider_history_;
};

std::unique_ptr<StreamCircuit> new_divider_lrn(const StreamStep& step) {
  return std::make_unique<DividerLrn>(step);
}

}  // namespace scdcnn::stages::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scdcnn::stages {

HWY_EXPORT(new_divider_lrn);

const StageCircuit kDividerLrn{
    .name = "divider",
    .kind = StageKind::kLrn,
    .on_streams =
        [](const StreamStep& step) { return HWY_DYNAMIC_DISPATCH(new_divider_lrn)(step); },
    .takes_bits = true,
    .cells =
        [](const Sizing& sizing) {
          const Cells counter = cells::accumulator(bits_for(kMaxDividerStates - 1)) +
                                cells::saturation(bits_for(kMaxDividerStates - 1));
          const Cells history = history_cells(sizing.stage.get<DividerRegisters>().history);
          return cells::flip_flops(1) + cells::xors(1) + cells::adder(sizing.stage.channel_span) +
                 (counter + history) * 2 + cells::gates(4);
        },
    .accepts =
        [](const Stage& stage, const StreamFormat& format) {
          const auto registers = stage.get<DividerRegisters>();
          return registers.history >= 2 &&
                 registers.history <= std::min(kMaxHistory, format.length) &&
                 std::min(registers.shaper_states, registers.divider_states) >= 2 &&
                 std::max(registers.shaper_states, registers.divider_states) <= kMaxDividerStates;
        }};

}  // namespace scdcnn::stages
#endif
