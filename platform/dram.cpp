#include "scdcnn/platform/dram.hpp"

#include <cmath>
#include <cstring>

#include "scdcnn/accelerator/timing_only.hpp"

namespace scdcnn::platform {
namespace {

constexpr std::int64_t kFractions = 1 << 16;

}  // namespace

Dram::Dram(const sc_core::sc_module_name& name, const Hardware& hardware, Bytes bytes)
    : sc_module(name),
      clock_(hardware.clock_mhz),
      size_(static_cast<std::uint64_t>(bytes)),
      bytes_(bytes),
      latency_(std::llround(hardware.memory_latency_cycles())),
      fractions_per_byte_(kFractions / hardware.memory_bytes_per_cycle()) {
  socket.register_b_transport(this, &Dram::b_transport);
  socket.register_transport_dbg(this, &Dram::transport_dbg);
}

void Dram::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const unsigned length = payload.get_data_length();
  const unsigned width = payload.get_streaming_width();
  if (payload.get_address() > size_ || length > size_ - payload.get_address()) {
    return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }
  if (payload.get_byte_enable_ptr() != nullptr) {
    return payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
  }
  if (width != 0 && width < length)
    return payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  if (payload.get_extension<TimingOnly>() == nullptr) copy(payload, length);
  payload.set_response_status(tlm::TLM_OK_RESPONSE);

  if (const Cycles arrival = clock_.arrival(delay); arrival > free_at_) {
    free_at_ = arrival;
    free_at_fraction_ = 0;
  }
  free_at_fraction_ += static_cast<std::int64_t>(length * fractions_per_byte_);
  free_at_ += free_at_fraction_ / kFractions;
  free_at_fraction_ %= kFractions;
  delay = clock_.delay_until(free_at_ + (free_at_fraction_ != 0 ? 1 : 0) + latency_);
}

unsigned Dram::transport_dbg(tlm::tlm_generic_payload& payload) {
  if (payload.get_address() >= size_) return 0;
  const auto bytes = static_cast<unsigned>(
      std::min<std::uint64_t>(payload.get_data_length(), size_ - payload.get_address()));
  copy(payload, bytes);
  return bytes;
}

void Dram::copy(tlm::tlm_generic_payload& payload, unsigned bytes) {
  std::uint8_t* stored = bytes_.data() + payload.get_address();
  if (payload.is_read()) std::copy_n(stored, bytes, payload.get_data_ptr());
  if (payload.is_write()) std::copy_n(payload.get_data_ptr(), bytes, stored);
}

}  // namespace scdcnn::platform
