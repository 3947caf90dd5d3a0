// IEEE 754's 16-bit numbers, which networks and arrays of images may hold.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace scdcnn {

inline float from_float16(std::uint16_t bits) {
  const std::uint32_t size = bits & 0x7fffU;
  // A normal number moves its fields into a float's, whose exponent has a bias of 112 more.
  float magnitude = size < 0x400 ? static_cast<float>(size) * 0x1p-24F
                                 : std::bit_cast<float>((size << 13) + (112U << 23));
  if (size >= 0x7c00) magnitude = size == 0x7c00 ? INFINITY : NAN;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(magnitude) | (bits & 0x8000U) << 16);
}

}  // namespace scdcnn
