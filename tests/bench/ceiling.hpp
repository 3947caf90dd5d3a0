// The machine's popcount ceiling: a register-tiled XOR, popcount and add loop on data in the first
// cache level. Each bit that it handles is one bit-MAC.
#pragma once

#include <string>

namespace scdcnn::bench {

struct Ceiling {
  double bit_macs_per_second = 0;
  std::string simd_target;
};

/// The best of several short runs, on one thread, with the best SIMD target.
Ceiling measure_ceiling();

/// The same with nothing better than AVX2.
Ceiling measure_avx2_ceiling();

}  // namespace scdcnn::bench
