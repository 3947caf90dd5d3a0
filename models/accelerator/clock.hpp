// The one place where cycles become SystemC time. Edges are counted from time zero and rounded one
// by one, so a period that the time resolution cannot hold does not drift.
#pragma once

#include <cstdint>
#include <systemc>

#include "scdcnn/common/units.hpp"

namespace scdcnn {

class Clock {
 public:
  /// Throws std::invalid_argument if the period is shorter than the time resolution.
  explicit Clock(double mhz);

  sc_core::sc_time time_of(Cycles edge) const;
  /// The first edge at or after `time`.
  Cycles edge_at(const sc_core::sc_time& time) const;

  /// The edge that a transaction with this annotated delay arrives at.
  Cycles arrival(const sc_core::sc_time& delay) const {
    return edge_at(sc_core::sc_time_stamp() + delay);
  }
  Cycles now() const { return edge_at(sc_core::sc_time_stamp()); }
  /// From now to `edge`; zero if that has passed.
  sc_core::sc_time delay_until(Cycles edge) const;

 private:
  /// `ticks_` of the time resolution last exactly `cycles_` cycles.
  std::uint64_t ticks_;
  std::uint64_t cycles_;
};

}  // namespace scdcnn
