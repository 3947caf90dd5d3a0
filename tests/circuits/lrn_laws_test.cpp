// What the three LRN circuits compute, measured on the product.
#include "harness.hpp"
#include "statistics.hpp"

namespace scdcnn::oracle {
namespace {

/// The share of ones that the middle one of three channels puts out.
double quotient_ones(const stages::DividerRegisters& registers,
                     const std::function<Stream(const Place&)>& stream_at) {
  constexpr Shape kShape{1, 200, 3};
  StreamSetting setting = setting_for(CircuitId::kDividerLrn, kShape);
  setting.stage.channel_span = 3;
  setting.stage.set(registers);
  const Streams input = tabulate(Box::whole(kShape, 1), stream_at);
  Box middle = input.box;
  middle.channels = {1, 2};
  return (mean(run_stream_stage(setting, input, middle).data, 1024) + 1) / 2;
}

TEST(DividerLrn, SumsTheSquaresOfItsWindow) {
  // With this many states the divisor is all ones when the sum plus the intercept is positive, and
  // otherwise half ones. The quotient shows which.
  constexpr double kOwn = 0.5;
  for (const auto& [below, above] :
       {std::pair{0.0, 0.0}, {0.3, -0.3}, {-0.6, 0.1}, {0.8, 0.5}, {-1.0, -0.9}}) {
    const std::array values{below, kOwn, above};
    const double squares = below * below + kOwn * kOwn + above * above;
    const auto with_margin = [&](double margin) {
      Dice dice(60);
      return quotient_ones({64, 256, to_value((margin - squares) * kLongStream), 64},
                           [&](const Place& at) { return coin_flips(dice, values[at.channel]); });
    };
    EXPECT_LT(with_margin(0.06), 0.65) << below << " and " << above;
    EXPECT_GT(with_margin(-0.06), 0.95) << below << " and " << above;
  }
}

TEST(DividerLrn, DividesSharesOfOnes) {
  // The counter rests where it falls as often as it rises: with shares y of the dividend, d of the
  // divisor and q of the quotient, q d = 2 y (1 - q d).
  for (const auto& [y, d] :
       {std::pair{0.75, 1.0}, {0.75, 0.8}, {0.75, 0.65}, {0.5, 0.7}, {1.0, 0.9}, {0.35, 0.62}}) {
    Dice dice(61);
    Stream neighbour;
    const double dividend = 2 * y - 1;
    const double divisor = 2 * d - 1;
    // Both neighbours carry a stream whose square is the divisor. They outvote the middle channel,
    // and a counter of two states passes the vote on.
    const double ones = quotient_ones({256, 2, 0, 64}, [&](const Place& at) {
      if (at.channel == 1) return coin_flips(dice, dividend);
      if (at.channel == 0) {
        neighbour = coin_flips(dice, divisor);
        std::partial_sum(neighbour.begin(), neighbour.end(), neighbour.begin(), std::multiplies());
      }
      return neighbour;
    });
    EXPECT_NEAR(ones, 2 * y / (1 + 2 * y) / d, 0.015) << y << " over " << d;
  }
}

/// (k + alpha * squares)^-beta, with the parameters that Li et al. measure.
double lrn_gain(double squares) { return std::pow(2 + squares, -0.75); }

/// The largest distance from the formula, for inputs of up to `peak`, as a share of `peak`.
double worst_lrn_error(Stage stage, int length, const std::vector<int>& table, double peak) {
  Dice dice(62);
  const int most = to_value(peak * kUnit) - 1;
  const Numbers input =
      tabulate(Box::whole({1, 50, 16}, 1), [&](auto) { return dice.awkward(-most, most); });
  stage.width = 50;
  stage.channel_span = 5;
  stage.table_entries = static_cast<int>(table.size());
  const Numbers output = run_value_stage(stage, length, table, input, input.box);
  double worst = 0;
  for (const Place& at : places(input.box)) {
    double squares = 0;
    for (const int value : neighbours(stage, input, at)) squares += std::pow(1.0 * value / kOne, 2);
    worst = std::max(worst, std::abs(output[at] - input[at] * lrn_gain(squares)));
  }
  return worst / most;
}

TEST(GainTableLrn, FollowsTheFormulaToAFewClocksForLargeAndSmallInputs) {
  Stage stage;
  stage.circuit = CircuitId::kGainTableLrn;
  std::vector<int> table(stages::kGainEntries);
  for (int entry = 0; entry < stages::kGainEntries; ++entry) {
    const double squares = std::ldexp(stages::gain_table_sum(entry), -stages::kSquareBits);
    table[entry] = to_value(std::ldexp(lrn_gain(squares), stages::kGainBits));
  }
  for (const int length : {64, 256, 1024}) {
    for (const double peak : {1.0, 0.25, 0.03125}) {
      EXPECT_LT(worst_lrn_error(stage, length, table, peak), 3.0 / length)
          << length << " clocks, up to " << peak;
    }
  }
}

TEST(BinaryLrn, FollowsTheFormulaToAFewOfItsCodes) {
  Stage stage;
  stage.circuit = CircuitId::kBinaryLrn;
  // Five squares of 8-bit codes need 19 bits, so an entry covers 1/32 of the range squared.
  stage.set(stages::BinaryLrnRegisters{.index_shift = 11, .product_shift = 8});
  std::vector<int> table(stages::kBinaryLrnSteps);
  for (int entry = 0; entry < stages::kBinaryLrnSteps; ++entry) {
    table[entry] = to_value(256 * lrn_gain((entry + 0.5) / 32));
  }
  EXPECT_LT(worst_lrn_error(stage, 8, table, 1), 2.0 / 256);
}

}  // namespace
}  // namespace scdcnn::oracle
