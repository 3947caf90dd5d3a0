// Oracles for the dropout masks: registers that step from their first state, one clock at a time.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "scdcnn/circuits/dropout_mask.hpp"
#include "scdcnn/common/hash.hpp"

namespace scdcnn::oracle {

/// The LFSR of x^16 + x^15 + x^13 + x^4 + 1, shifted 16 times a clock.
class MaskSource {
 public:
  explicit MaskSource(std::uint64_t key) {
    static const std::vector<int> states = [] {
      std::vector<int> all{1};
      while (all.size() < 65535) all.push_back(clocked(all.back()));
      return all;
    }();
    state_ = states[key / 2 % states.size()];
  }
  int take() { return std::exchange(state_, clocked(state_)); }

 private:
  static int clocked(int state) {
    for (int shift = 0; shift < 16; ++shift) {
      state = (state << 1 & 0xffff) | ((state >> 15 ^ state >> 14 ^ state >> 12 ^ state >> 3) & 1);
    }
    return state;
  }
  int state_;
};

using Mask = std::vector<std::uint8_t>;

inline Mask turned(Mask mask, std::int64_t bits) {
  std::rotate(mask.begin(), mask.end() - bits % std::ssize(mask), mask.end());
  return mask;
}

inline Mask mask_bits(const MaskFormat& format, std::span<const int> table, const MaskIndex& index,
                      std::int64_t neurons) {
  const std::uint64_t key = hash(format.seed, index.image, index.pass);
  MaskSource source(key);
  std::vector<MaskSource> sources;
  Mask stored;
  for (int bit = 0; bit < format.width; ++bit) {
    sources.emplace_back(hash(key, bit));
    if (format.rotates()) stored.push_back((table[bit / 32] >> bit % 32 & 1) != 0 ? 1 : 0);
  }
  Mask held = stored;
  int rotations = 0;
  const auto rotate = [&] {
    ++rotations;
    held = turned(held, format.rotation == MaskRotation::kConstant ? format.step : rotations);
  };
  for (std::uint64_t earlier = 0; format.rotates() && earlier < index.image + index.pass; ++earlier)
    rotate();

  Mask all;
  while (std::ssize(all) < neurons) {
    if (!format.rotates()) {
      for (MaskSource& own : sources) {
        MaskSource& used = format.generator == MaskGenerator::kSerial ? source : own;
        all.push_back(used.take() >= format.ratio ? 1 : 0);
      }
      continue;
    }
    if (format.rotation == MaskRotation::kRandom) {
      held = turned(stored, std::int64_t{source.take()} * format.width / 65536);
    }
    all.insert(all.end(), held.begin(), held.end());
    rotate();
  }
  all.resize(static_cast<std::size_t>(neurons));
  return all;
}

}  // namespace scdcnn::oracle
