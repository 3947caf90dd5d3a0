#include "scdcnn/circuits/stages/counter_activations.hpp"

#include <numeric>
#include <optional>

#include "scdcnn/circuits/stage.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scdcnn/circuits/stages/counter_activations.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "scdcnn/circuits/stages/state_machines-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scdcnn::stages::HWY_NAMESPACE {

class CounterActivation final : public StreamCircuit, StateMachines<std::int32_t> {
 public:
  explicit CounterActivation(const StreamStep& step)
      : input_(step.input), output_(step.output), states_(output_.box()) {
    const std::int32_t channels = output_.box().channels.size();
    const auto states_at = [&](std::int64_t at) {
      return std::clamp(step.channels[at % channels].states, 2, most_states(step.input_bits));
    };
    for (std::int64_t at = 0; at < output_.size(); ++at) states_.data()[at] = states_at(at) / 2;
    for (std::int64_t at = 0; at < std::lcm(channels, kWidth); ++at)
      tops_.push_back(states_at(at) - 1);
    if (step.stage.circuit == CircuitId::kScRelu) {
      history_.emplace(output_.box(), step.stage.get<ScReluRegisters>().history);
    }
  }

  void clock(std::int32_t time) override {
    if (!history_) return advance([](std::int64_t /*at*/, M upper) HWY_ATTR { return upper; });
    advance([slot = history_->on(time)](std::int64_t at, M upper)
                HWY_ATTR { return slot.pass(at, upper); });
  }

  std::vector<Reading> read(std::int64_t pixel, std::int32_t channel) const override {
    const std::int64_t at = pixel * output_.box().channels.size() + channel;
    std::vector<Reading> readings = {{"state", kValueBits, states_.data()[at]}};
    if (history_) readings.push_back({"history_ones", bits_for(kMaxHistory), history_->ones(at)});
    return readings;
  }

 private:
  template <class Filter>
  HWY_INLINE void advance(Filter filter) {
    const std::int32_t* const input = input_.data();
    const std::int32_t* const tops = tops_.data();
    std::int32_t* const states = states_.data();
    std::int32_t* const output = output_.data();
    const std::int64_t period = std::ssize(tops_);
    for (std::int64_t at = 0, phase = 0, end = output_.size(); at < end; at += kWidth) {
      const V top = load(tops + phase);
      phase = phase + kWidth < period ? phase + kWidth : 0;
      const V state = count(states + at, load(input + at), top);
      const M upper = hn::Gt(state, hn::ShiftRight<1>(hn::Sub(top, all(1))));
      store(signal_of(filter(at, upper)), output + at);
    }
  }

  const Signals& input_;
  Signals& output_;
  Signals states_;
  /// They repeat along the signals.
  std::vector<std::int32_t> tops_;
  std::optional<History> history_;
};

std::unique_ptr<StreamCircuit> new_activation(const StreamStep& step) {
  return std::make_unique<CounterActivation>(step);
}

}  // namespace scdcnn::stages::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scdcnn::stages {
namespace {

HWY_EXPORT(new_activation);

std::unique_ptr<StreamCircuit> make(const StreamStep& step) {
  return HWY_DYNAMIC_DISPATCH(new_activation)(step);
}

Cells counter_cells(const Sizing& sizing) { return state_counter_cells(sizing.input_bits); }

}  // namespace

const StageCircuit kStanh{.name = "stanh",
                          .kind = StageKind::kActivation,
                          .on_streams = make,
                          .takes_bits = true,
                          .cells = counter_cells};

const StageCircuit kBtanh{
    .name = "btanh", .kind = StageKind::kActivation, .on_streams = make, .cells = counter_cells};

const StageCircuit kScRelu{
    .name = "sc-relu",
    .kind = StageKind::kActivation,
    .on_streams = make,
    .cells =
        [](const Sizing& sizing) {
          return counter_cells(sizing) + history_cells(sizing.stage.get<ScReluRegisters>().history);
        },
    .accepts =
        [](const Stage& stage, const StreamFormat& format) {
          const std::int32_t history = stage.get<ScReluRegisters>().history;
          return history >= 2 && history <= std::min(kMaxHistory, format.length);
        }};

}  // namespace scdcnn::stages
#endif
