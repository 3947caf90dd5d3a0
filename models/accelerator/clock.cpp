#include "scdcnn/accelerator/clock.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>

namespace scdcnn {
namespace {

/// (value * factor + addend) / divisor, with no overflow in between.
std::uint64_t rescale(std::uint64_t value, std::uint64_t factor, std::uint64_t addend,
                      std::uint64_t divisor) {
  __extension__ using Wide = unsigned __int128;
  const Wide product = Wide{value} * factor + addend;
  if (divisor == 1) return static_cast<std::uint64_t>(product);
  if (product >> 64 == 0) return static_cast<std::uint64_t>(product) / divisor;
  return static_cast<std::uint64_t>(product / divisor);
}

}  // namespace

Clock::Clock(double mhz)
    : ticks_(static_cast<std::uint64_t>(
          std::llround(1 / sc_core::sc_get_time_resolution().to_seconds()))),
      cycles_(static_cast<std::uint64_t>(std::llround(mhz * 1e6))) {
  if (cycles_ == 0 || cycles_ > ticks_) {
    throw std::invalid_argument("scdcnn: the clock period must be at least the time resolution");
  }
  const std::uint64_t common = std::gcd(ticks_, cycles_);
  ticks_ /= common;
  cycles_ /= common;
}

sc_core::sc_time Clock::time_of(Cycles edge) const {
  return sc_core::sc_time::from_value(
      rescale(static_cast<std::uint64_t>(edge), ticks_, 0, cycles_));
}

Cycles Clock::edge_at(const sc_core::sc_time& time) const {
  return static_cast<Cycles>(rescale(time.value(), cycles_, ticks_ - 1, ticks_));
}

sc_core::sc_time Clock::delay_until(Cycles edge) const {
  const sc_core::sc_time then = time_of(edge);
  const sc_core::sc_time& current = sc_core::sc_time_stamp();
  return then > current ? then - current : sc_core::SC_ZERO_TIME;
}

}  // namespace scdcnn
