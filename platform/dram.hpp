// Main memory as a TLM-2.0 target. Requests share one channel of `memory.bandwidth_gbps`, in the
// order of their calls, and each ends `memory.latency_ns` after its turn on the channel.
#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <cstdint>
#include <systemc>
#include <tlm>

#include "scdcnn/accelerator/clock.hpp"
#include "scdcnn/common/zeroed_bytes.hpp"
#include "scdcnn/interface/hardware.hpp"

namespace scdcnn::platform {

class Dram : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Dram> socket{"socket"};

  Dram(const sc_core::sc_module_name& name, const Hardware& hardware, Bytes bytes);

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(tlm::tlm_generic_payload& payload);
  void copy(tlm::tlm_generic_payload& payload, unsigned bytes);

  Clock clock_;
  std::uint64_t size_;
  ZeroedBytes bytes_;
  Cycles latency_;
  /// A burst seldom takes whole cycles, so the channel keeps time in fractions of one.
  double fractions_per_byte_;
  Cycles free_at_ = 0;
  std::int64_t free_at_fraction_ = 0;
};

}  // namespace scdcnn::platform
