#include "scdcnn/compiler/pairs.hpp"

#include <algorithm>
#include <vector>

namespace scdcnn::compiler {
namespace {

/// Calls `visit` with each pair's first lane and its s. Lanes past the last four are exact.
template <class Visit>
void for_each_pair(std::size_t lanes, Visit visit) {
  for (std::size_t four = 0; four + 4 <= lanes; four += 4) {
    visit(four, 1.0F);
    visit(four + 2, -1.0F);
  }
}

}  // namespace

void cancel_pair_leaks(std::span<float> weights, std::span<const float> inputs) {
  constexpr int kRounds = 4;
  const std::vector<float> wanted(weights.begin(), weights.end());
  // With its partner fixed, both gains are linear in a weight, which has a least-squares answer.
  for (std::size_t turn = 0; turn < 2 * kRounds; ++turn) {
    for_each_pair(weights.size(), [&](std::size_t first, float sign) {
      const std::size_t own = first + turn % 2;
      const std::size_t partner = own ^ 1U;
      const float gain = 1 - sign * weights[partner] * inputs[partner];
      const float leak = -sign * weights[partner] * inputs[own];
      const float best = (gain * wanted[own] + leak * (wanted[partner] - weights[partner])) /
                         (gain * gain + leak * leak + 1e-6F);
      weights[own] = std::clamp(best, -1.0F, 1.0F);
    });
  }
}

void add_pair_leaks(std::span<float> weights, std::span<const float> inputs) {
  for_each_pair(weights.size(), [&](std::size_t first, float sign) {
    const float product = sign * weights[first] * weights[first + 1];
    weights[first] -= product * inputs[first + 1];
    weights[first + 1] -= product * inputs[first];
  });
}

}  // namespace scdcnn::compiler
