// A memory of someone else's making, written without the product's ports, with the habits that real
// ones have. Its nb_transport takes every path that the base protocol allows, at random.
#pragma once

#include <random>

#include "harness.hpp"
#include "scdcnn/accelerator/process.hpp"

namespace scdcnn::test {

class ForeignMemory : public sc_core::sc_module, tlm::tlm_fw_transport_if<> {
 public:
  static constexpr std::uint64_t kBytes = 1 << 16;

  tlm::tlm_target_socket<> socket{"socket"};
  /// As in riscv-vp, a good access leaves the status alone, and byte enables mean nothing.
  bool like_riscv_vp = false;
  /// As in DRAMSys, requests are whole units, and only one of a single unit keeps its byte enables.
  unsigned unit = 1;
  /// DMI regions have this size. The odd ones are read-only.
  std::uint64_t dmi_bytes = 0;
  /// A request that holds this byte gets an error.
  std::uint64_t broken_address = kBytes;
  std::int64_t requests = 0;
  std::size_t most_in_flight = 0;
  /// How far the initiator ran ahead of simulated time.
  sc_core::sc_time longest_lead;

  explicit ForeignMemory(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.bind(*this);
    SCDCNN_HAS_PROCESS(ForeignMemory);
    SC_METHOD(act);
    sensitive << wake_;
  }

  /// Moves the contents, so that a stale DMI pointer reads and writes rubbish.
  void relocate() {
    spare_ = bytes_;
    bytes_.swap(spare_);
    std::ranges::fill(spare_, 0x5a);
    // Each region is named by its last byte alone.
    for (std::uint64_t end = dmi_bytes; end - dmi_bytes < kBytes; end += dmi_bytes) {
      socket->invalidate_direct_mem_ptr(std::min(end, kBytes) - 1, std::min(end, kBytes) - 1);
    }
  }

 private:
  using Time = sc_core::sc_time;

  Time some_time() {
    return {static_cast<double>(random_() % 3 * (random_() % 30)), sc_core::SC_NS};
  }

  void perform(Payload& payload) {
    ++requests;
    const std::uint64_t address = payload.get_address();
    const unsigned length = payload.get_data_length();
    EXPECT_EQ((address | length) % unit, 0);
    if (address > kBytes - length || broken_address - address < length) {
      return payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
    }
    const bool masked = payload.get_byte_enable_ptr() != nullptr && length == unit;
    for (unsigned byte = 0; byte < length; ++byte) {
      if (masked && payload.get_byte_enable_ptr()[byte] != TLM_BYTE_ENABLED) continue;
      if (payload.is_read()) payload.get_data_ptr()[byte] = bytes_[address + byte];
      if (payload.is_write()) bytes_[address + byte] = payload.get_data_ptr()[byte];
    }
    payload.set_dmi_allowed(dmi_bytes != 0);
    if (!like_riscv_vp) payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  void b_transport(Payload& payload, Time& delay) override {
    longest_lead = std::max(longest_lead, delay);
    perform(payload);
    delay += some_time();
  }

  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                     Time& delay) override {
    wake_.notify(some_time());
    if (phase == tlm::END_RESP) {
      responding_ = false;
      return random_() % 2 == 0 ? tlm::TLM_ACCEPTED : tlm::TLM_COMPLETED;
    }
    // The memory keeps a payload until the next one comes, which must therefore be another.
    EXPECT_NE(&payload, kept_);
    payload.acquire();
    if (kept_ != nullptr) kept_->release();
    kept_ = &payload;

    const auto path = random_() % 8;
    if (path < 2 && !responding_) {
      perform(payload);
      delay += some_time();
      phase = tlm::BEGIN_RESP;
      responding_ = path == 0;
      return responding_ ? tlm::TLM_UPDATED : tlm::TLM_COMPLETED;
    }
    if (path < 5) delay += some_time();
    waiting_.emplace_back(&payload, sc_core::sc_time_stamp() + delay);
    most_in_flight = std::max(most_in_flight, waiting_.size());
    if (path < 5) phase = tlm::END_REQ;
    unaccepted_ = path < 5 ? nullptr : &payload;
    return path < 5 ? tlm::TLM_UPDATED : tlm::TLM_ACCEPTED;
  }

  /// Ends the open request, or answers any one: responses overtake each other.
  void act() {
    if (waiting_.empty()) return;
    wake_.notify(some_time() + Time(1, sc_core::SC_NS));
    const bool accept = unaccepted_ != nullptr && random_() % 4 != 0;
    if (!accept && (responding_ || random_() % 2 == 0)) return;
    const auto chosen =
        waiting_.end() - 1 - static_cast<int>(accept ? 0 : random_() % waiting_.size());
    Payload& payload = *chosen->first;
    chosen->second = std::max(chosen->second, sc_core::sc_time_stamp()) + some_time();
    Time delay = chosen->second - sc_core::sc_time_stamp();
    if (&payload == unaccepted_) unaccepted_ = nullptr;
    tlm::tlm_phase phase = accept ? tlm::END_REQ : tlm::BEGIN_RESP;
    if (!accept) {
      waiting_.erase(chosen);
      perform(payload);
    }
    const tlm::tlm_sync_enum status = socket->nb_transport_bw(payload, phase, delay);
    if (!accept) responding_ = status == tlm::TLM_ACCEPTED;
  }

  bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& region) override {
    if (dmi_bytes == 0) return false;
    const std::uint64_t index = payload.get_address() / dmi_bytes;
    region.set_start_address(index * dmi_bytes);
    region.set_end_address(std::min((index + 1) * dmi_bytes, kBytes) - 1);
    region.set_dmi_ptr(&bytes_[index * dmi_bytes]);
    region.set_granted_access(index % 2 == 0 ? tlm::tlm_dmi::DMI_ACCESS_READ_WRITE
                                             : tlm::tlm_dmi::DMI_ACCESS_READ);
    return true;
  }

  unsigned transport_dbg(Payload& payload) override {
    std::uint8_t* stored = &bytes_[payload.get_address()];
    std::copy_n(payload.is_read() ? stored : payload.get_data_ptr(), payload.get_data_length(),
                payload.is_read() ? payload.get_data_ptr() : stored);
    return payload.get_data_length();
  }

  std::vector<std::uint8_t> bytes_ = std::vector<std::uint8_t>(kBytes);
  std::vector<std::uint8_t> spare_;
  std::mt19937 random_{1};
  sc_core::sc_event wake_;
  /// Each with the time of its last phase.
  std::vector<std::pair<Payload*, Time>> waiting_;
  Payload* unaccepted_ = nullptr;
  Payload* kept_ = nullptr;
  bool responding_ = false;
};

}  // namespace scdcnn::test
