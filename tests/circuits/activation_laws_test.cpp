// What the activations and the near-max circuits compute on average, measured on the product.
#include "harness.hpp"
#include "statistics.hpp"

namespace scdcnn::oracle {
namespace {

constexpr Shape kTwins{1, 1, 128};

/// The mean output of many circuits that get a count of 16 lanes with mean `x`: fifteen lanes of
/// value 0, and one of value `x`. With `bit`, that lane alone.
double activation(StreamSetting setting, double x, bool bit) {
  Dice dice(50, std::lround(1000 * (x + 1)));
  setting.input_bits = bit ? 1 : 6;
  const Streams input = tabulate(Box::whole(kTwins, 1), [&](const Place& /*at*/) {
    Stream stream = coin_flips(dice, x);
    for (int& signal : stream) signal += bit ? 0 : 2 * std::popcount(dice.bits() % 32768) - 15;
    return stream;
  });
  return mean(run_stream_stage(setting, input, input.box).data, 512);
}

StreamSetting sc_relu(int states, int history) {
  StreamSetting setting = setting_for(CircuitId::kScRelu, kTwins, states);
  setting.stage.set(stages::ScReluRegisters{history});
  return setting;
}

TEST(Stanh, FollowsTanhOfHalfItsStatesTimesTheInput) {
  for (const int states : {8, 16}) {
    for (const double x : {-0.8, -0.25, -0.1, 0.0, 0.05, 0.15, 0.4}) {
      EXPECT_NEAR(activation(setting_for(CircuitId::kStanh, kTwins, states), x, true),
                  std::tanh(states * x / 2), 0.03)
          << states << " states at " << x;
    }
  }
}

TEST(Btanh, FollowsTanhWithAGainOfItsStatesOverTwiceTheVariance) {
  for (const int states : {48, 96}) {
    for (const double x : {-0.9, -0.3, 0.0, 0.15, 0.5}) {
      EXPECT_NEAR(activation(setting_for(CircuitId::kBtanh, kTwins, states), x, false),
                  std::tanh(states * x / (2 * (16 - x * x))), 0.05)
          << states << " states at " << x;
    }
  }
}

TEST(ScRelu, HoldsAnInputOfMinusOneAtItsFloor) {
  // It forces half of the history to 1, and again once the first of those has left.
  for (const int history : {2, 7, 32, 33, 256}) {
    const Box box = Box::whole({}, 1);
    const Stream output =
        run_stream_stage(sc_relu(8, history), {box, {Stream(kLongStream, -1)}}, box).data[0];
    for (int clock = 0; clock < kLongStream; ++clock) {
      ASSERT_EQ(output[clock], sign_of(2 * (clock % (history + 1)) < history)) << history;
    }
  }
}

TEST(ScRelu, RisesFromAboutZeroToMeetBtanh) {
  double before = -1.0 / 33;
  for (const double x : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
    const double output = activation(sc_relu(64, 32), x, false);
    const double btanh = activation(setting_for(CircuitId::kBtanh, kTwins, 64), x, false);
    EXPECT_GT(output, std::max(before, btanh)) << x;
    if (std::abs(x) == 1) {
      EXPECT_NEAR(output, std::max(btanh, 0.0), 0.04) << x;
    }
    before = output;
  }
}

TEST(NearMax, FindsAClearMaximumUnlessItChoosesOnEachClock) {
  Dice dice(51);
  const double values[2][2] = {{-0.4, 0.0}, {0.6, -0.2}};
  const Streams input = tabulate(Box::whole({2, 2, 32}, 1), [&](const Place& at) {
    return coin_flips(dice, values[at.row][at.column]);
  });
  const auto pooled_by = [&](CircuitId id) {
    StreamSetting setting = setting_for(id, {1, 1, 32});
    setting.stage.window = {{2, 2}, {2, 2}};
    setting.stage.set(stages::SegmentRegisters{64});
    return mean(run_stream_stage(setting, input, Box::whole({1, 1, 32}, 1)).data, 64);
  };
  EXPECT_NEAR(pooled_by(CircuitId::kPreviousSegment), 0.6, 0.01);
  EXPECT_NEAR(pooled_by(CircuitId::kCurrentSegment), 0.6, 0.01);
  EXPECT_NEAR(pooled_by(CircuitId::kLeader), 0.6, 0.01);
  // On bits, that is an OR.
  EXPECT_NEAR(pooled_by(CircuitId::kEachClock), 1 - 2 * (0.7 * 0.5 * 0.2 * 0.6), 0.01);
}

}  // namespace
}  // namespace scdcnn::oracle
