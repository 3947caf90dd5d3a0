// What passes between stream circuits on one clock: a signed count for each neuron, or +1 and -1
// for the two values of a bit.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "scdcnn/common/box.hpp"

namespace scdcnn {

/// An array over a box, channels last. It starts as zeros, and has room for a vector past its end.
class Signals {
 public:
  explicit Signals(const Box& box)
      : box_(box), storage_(static_cast<std::size_t>(box.size()) + 3 * kVectorLanes) {
    void* start = storage_.data();
    std::size_t room = kVectorBytes * 2;
    data_ = static_cast<std::int32_t*>(std::align(kVectorBytes, kVectorBytes, start, room));
  }
  Signals(Signals&&) = default;
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;

  const Box& box() const { return box_; }
  std::int64_t size() const { return box_.size(); }
  std::int32_t* data() { return data_; }
  const std::int32_t* data() const { return data_; }
  /// Where a pixel's first channel lies.
  std::int64_t offset(const Pixel& pixel) const { return box_.index(pixel) * box_.channels.size(); }
  void fill(std::int32_t value) { std::fill_n(data_, size(), value); }

 private:
  static constexpr std::size_t kVectorBytes = 64;
  static constexpr std::size_t kVectorLanes = kVectorBytes / sizeof(std::int32_t);

  Box box_;
  std::vector<std::int32_t> storage_;
  std::int32_t* data_;
};

/// Anything that works clock by clock. Clocks come in order, from 0.
class StreamCircuit {
 public:
  virtual ~StreamCircuit() = default;
  virtual void clock(std::int32_t time) = 0;
};

/// One clock's part of a `total` that is spread evenly over 2^`length_bits` clocks.
constexpr std::int32_t spread(std::int32_t total, std::int32_t time, int length_bits) {
  return static_cast<std::int32_t>((std::int64_t{total} * (time + 1) >> length_bits) -
                                   (std::int64_t{total} * time >> length_bits));
}

}  // namespace scdcnn
