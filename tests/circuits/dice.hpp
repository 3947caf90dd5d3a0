// Seeded choices that are the same with every standard library.
#pragma once

#include <initializer_list>

#include "scdcnn/common/box.hpp"
#include "scdcnn/common/hash.hpp"

namespace scdcnn::oracle {

class Dice {
 public:
  template <class... Keys>
  explicit Dice(Keys... keys) : state_(hash(0, keys...)) {}

  std::uint64_t bits() { return mix(state_++); }
  /// Both ends included.
  int between(int low, int high) {
    const auto count = static_cast<std::uint64_t>(std::int64_t{high} - low + 1);
    return static_cast<int>(low + static_cast<std::int64_t>(bits() % count));
  }
  bool chance(double probability) { return unit_interval(bits()) < probability; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[bits() % choices.size()];
  }
  /// As `between`, with the ends, zero and small numbers far more often.
  int awkward(int low, int high) {
    const int any = between(low, high);
    return std::clamp(one_of({low, high, 0, any / (1 << between(1, 12)), any, any, any, any}), low,
                      high);
  }
  /// Often the whole.
  Range part_of(const Range& range) {
    if (chance(0.6)) return range;
    const int begin = between(range.begin, range.end - 1);
    return {begin, between(begin + 1, range.end)};
  }
  Box part_of(const Box& box) {
    return {part_of(box.images), part_of(box.rows), part_of(box.columns), part_of(box.channels)};
  }

 private:
  std::uint64_t state_;
};

}  // namespace scdcnn::oracle
