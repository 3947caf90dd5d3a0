// What passes between stream circuits on one clock: a signed count for each neuron, or +1 and -1
// for the two values of a bit.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "scdcnn/common/box.hpp"

namespace scdcnn {

/// An array over a box, channels last. It starts as zeros, and has room for a vector past its end.
template <class T>
class VectorArray {
 public:
  explicit VectorArray(const Box& box)
      : box_(box), storage_(static_cast<std::size_t>(box.size()) + 3 * kVectorLanes) {
    void* start = storage_.data();
    std::size_t room = kVectorBytes * 2;
    data_ = static_cast<T*>(std::align(kVectorBytes, kVectorBytes, start, room));
  }
  VectorArray(VectorArray&&) noexcept = default;
  VectorArray(const VectorArray&) = delete;
  VectorArray& operator=(const VectorArray&) = delete;

  const Box& box() const { return box_; }
  std::int64_t size() const { return box_.size(); }
  T* data() { return data_; }
  const T* data() const { return data_; }
  /// Where a pixel's first channel lies.
  std::int64_t offset(const Pixel& pixel) const { return box_.index(pixel) * box_.channels.size(); }
  void fill(T value) { std::fill_n(data_, size(), value); }

 private:
  static constexpr std::size_t kVectorBytes = 64;
  static constexpr std::size_t kVectorLanes = kVectorBytes / sizeof(T);

  Box box_;
  std::vector<T> storage_;
  T* data_;
};

using Signals = VectorArray<std::int32_t>;

/// What a register of a circuit holds, for traces.
struct Reading {
  const char* name;
  int bits;
  std::int32_t value;
};

/// Anything that works clock by clock. Clocks come in order, from 0.
class StreamCircuit {
 public:
  virtual ~StreamCircuit() = default;
  virtual void clock(std::int32_t time) = 0;
  /// The registers behind one output, as the coming clock finds them. The pixel and the channel
  /// count from the start of the output's box.
  virtual std::vector<Reading> read(std::int64_t /*pixel*/, std::int32_t /*channel*/) const {
    return {};
  }
};

/// One clock's part of a `total` that is spread evenly over 2^`length_bits` clocks.
constexpr std::int32_t spread(std::int32_t total, std::int32_t time, int length_bits) {
  const std::int32_t rest = total & ((1 << length_bits) - 1);
  return (total >> length_bits) + (rest * (time + 1) >> length_bits) - (rest * time >> length_bits);
}

}  // namespace scdcnn
