#include "scdcnn/platform/bus.hpp"

#include "scdcnn/common/geometry.hpp"

namespace scdcnn::platform {

Bus::Bus(const sc_core::sc_module_name& name, const Hardware& hardware)
    : sc_module(name), settings_(hardware.bus), clock_(hardware.clock_mhz) {
  initiators.register_b_transport(this, &Bus::b_transport);
  initiators.register_transport_dbg(this, &Bus::transport_dbg);
}

void Bus::map(tlm::tlm_target_socket<>& target, std::uint64_t base, std::uint64_t bytes) {
  targets_.bind(target);
  regions_.push_back({base, bytes});
}

int Bus::decode(std::uint64_t address) const {
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    if (address - regions_[index].base < regions_[index].bytes) return static_cast<int>(index);
  }
  return -1;
}

void Bus::b_transport(int /*initiator*/, tlm::tlm_generic_payload& payload,
                      sc_core::sc_time& delay) {
  const int target = decode(payload.get_address());
  if (target < 0) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return;
  }
  Region& region = regions_[target];
  const Cycles grant = std::max(clock_.arrival(delay), region.free_at);
  region.free_at = grant + ceil_div<Cycles>(payload.get_data_length(), settings_.width_bytes);
  const Cycles last_beat = region.free_at + settings_.latency_cycles;

  delay = clock_.delay_until(grant + settings_.latency_cycles);
  payload.set_address(payload.get_address() - region.base);
  targets_[target]->b_transport(payload, delay);
  delay = std::max(delay, clock_.delay_until(last_beat));
}

unsigned Bus::transport_dbg(int /*initiator*/, tlm::tlm_generic_payload& payload) {
  const int target = decode(payload.get_address());
  if (target < 0) return 0;
  payload.set_address(payload.get_address() - regions_[target].base);
  return targets_[target]->transport_dbg(payload);
}

}  // namespace scdcnn::platform
