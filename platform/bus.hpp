// A TLM-2.0 crossbar. Each target's data path moves `bus.width_bytes` a cycle and serves requests
// in the order of their calls. A request reaches its target `bus.latency_cycles` after it is
// granted.
#pragma once

#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/multi_passthrough_target_socket.h>

#include <cstdint>
#include <systemc>
#include <tlm>
#include <vector>

#include "scdcnn/accelerator/clock.hpp"
#include "scdcnn/interface/hardware.hpp"

namespace scdcnn::platform {

class Bus : public sc_core::sc_module {
 public:
  tlm_utils::multi_passthrough_target_socket<Bus> initiators{"initiators"};

  Bus(const sc_core::sc_module_name& name, const Hardware& hardware);

  /// The target sees addresses that count from `base`.
  void map(tlm::tlm_target_socket<>& target, std::uint64_t base, std::uint64_t bytes);

 private:
  struct Region {
    std::uint64_t base;
    std::uint64_t bytes;
    Cycles free_at = 0;
  };

  void b_transport(int initiator, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(int initiator, tlm::tlm_generic_payload& payload);
  /// The index of the region that holds the address, or -1.
  int decode(std::uint64_t address) const;

  tlm_utils::multi_passthrough_initiator_socket<Bus> targets_{"targets"};
  Hardware::Bus settings_;
  Clock clock_;
  std::vector<Region> regions_;
};

}  // namespace scdcnn::platform
