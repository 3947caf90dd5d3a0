// Sits in one connection, passes every call on, and complains of each breach of the TLM-2.0 base
// protocol that can be seen there.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>

#include "scdcnn/accelerator/handshake.hpp"
#include "scdcnn/platform/links.hpp"

namespace scdcnn::test {

class ProtocolMonitor : public platform::Link,
                        tlm::tlm_fw_transport_if<>,
                        tlm::tlm_bw_transport_if<> {
 public:
  /// Without this, a complaint fails the test.
  std::function<void(const std::string&)> on_complaint;

  explicit ProtocolMonitor(const sc_core::sc_module_name& name) : Link(name) {
    in.bind(*this);
    out.bind(*this);
  }
  ~ProtocolMonitor() override { require(live_.empty(), "a transaction never ended"); }

  static std::unique_ptr<platform::Link> make(const char* name) {
    return std::make_unique<ProtocolMonitor>(name);
  }

 private:
  using Time = sc_core::sc_time;
  struct Transaction {
    tlm::tlm_command command;
    const unsigned char* data;
    unsigned length;
    Time time;
  };

  void require(bool kept, const char* complaint) const {
    if (kept) return;
    if (on_complaint) return on_complaint(complaint);
    ADD_FAILURE() << name() << " at " << sc_core::sc_time_stamp() << ": " << complaint;
  }

  void begin(const Payload& payload, const Time& delay) {
    require(!live_.contains(&payload), "a payload in flight was sent again");
    require(payload.get_data_ptr() != nullptr && payload.get_data_length() != 0, "no data");
    require(payload.get_streaming_width() != 0, "a streaming width of 0");
    require(payload.get_byte_enable_ptr() == nullptr || payload.get_byte_enable_length() != 0,
            "byte enables of length 0");
    require(payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE,
            "a request with a status");
    require(!payload.is_dmi_allowed(), "a request with the DMI hint");
    live_[&payload] = {payload.get_command(), payload.get_data_ptr(), payload.get_data_length(),
                       sc_core::sc_time_stamp() + delay};
  }

  void follow(const Payload& payload, const Time& delay) {
    const auto found = live_.find(&payload);
    if (found == live_.end()) return;
    Transaction& sent = found->second;
    const Time time = sc_core::sc_time_stamp() + delay;
    require(time >= std::exchange(sent.time, time), "time ran backwards");
    require(payload.get_command() == sent.command && payload.get_data_ptr() == sent.data &&
                payload.get_data_length() == sent.length,
            "the request was altered");
  }

  void check_response(const Payload& payload) const {
    require(payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE,
            "a response with no status");
  }

  void b_transport(Payload& payload, Time& delay) override {
    require(sc_core::sc_get_current_process_handle().proc_kind() != sc_core::SC_METHOD_PROC_,
            "b_transport from a method");
    begin(payload, delay);
    out->b_transport(payload, delay);
    follow(payload, delay);
    check_response(payload);
    live_.erase(&payload);
  }

  void step(const Payload& payload, const tlm::tlm_phase& phase, const Time& delay) {
    if (phase == tlm::BEGIN_REQ) {
      require(payload.has_mm() && payload.get_ref_count() > 0, "an unmanaged payload");
      require(request_ == nullptr, "a request before END_REQ");
      begin(payload, delay);
      request_ = &payload;
    }
    follow(payload, delay);
    if (phase == tlm::END_REQ) require(request_ == &payload, "END_REQ with no request");
    if (phase == tlm::BEGIN_RESP) {
      require(live_.contains(&payload), "a response with no request");
      require(response_ == nullptr, "a response before END_RESP");
      require(!payload.has_mm() || payload.get_ref_count() > 0, "a payload was freed in flight");
      check_response(payload);
      response_ = &payload;
    }
    if ((phase == tlm::END_REQ || phase == tlm::BEGIN_RESP) && request_ == &payload) {
      request_ = nullptr;
    }
    if (phase == tlm::END_RESP) {
      require(response_ == &payload, "END_RESP with no response");
      response_ = nullptr;
      live_.erase(&payload);
    }
  }

  template <class Call>
  tlm::tlm_sync_enum watch(bool forward, Payload& payload, tlm::tlm_phase& phase, Time& delay,
                           Call call) {
    const auto is_forward = [](const tlm::tlm_phase& of) {
      return of == tlm::BEGIN_REQ || of == tlm::END_RESP;
    };
    const tlm::tlm_phase sent = phase;
    const auto sent_ticks = delay.value();
    require(is_forward(sent) == forward, "a phase on the wrong path");
    step(payload, sent, delay);
    const tlm::tlm_sync_enum status = call();
    if (status == tlm::TLM_ACCEPTED) {
      require(phase == sent && delay.value() == sent_ticks, "TLM_ACCEPTED with a change");
      return status;
    }
    const bool begins = sent == tlm::BEGIN_REQ || sent == tlm::BEGIN_RESP;
    if (status == tlm::TLM_UPDATED) {
      require(begins && is_forward(phase) != forward, "TLM_UPDATED with a wrong phase");
      if (phase != sent) step(payload, phase, delay);
      return status;
    }
    require(sent != tlm::END_REQ, "TLM_COMPLETED before a response");
    if (sent == tlm::BEGIN_REQ) step(payload, tlm::BEGIN_RESP, delay);
    if (begins) step(payload, tlm::END_RESP, delay);
    return status;
  }

  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                     Time& delay) override {
    return watch(true, payload, phase, delay,
                 [&] { return out->nb_transport_fw(payload, phase, delay); });
  }
  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                     Time& delay) override {
    return watch(false, payload, phase, delay,
                 [&] { return in->nb_transport_bw(payload, phase, delay); });
  }

  bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& region) override {
    const std::uint64_t address = payload.get_address();
    const bool granted = out->get_direct_mem_ptr(payload, region);
    require(region.get_start_address() <= address && address <= region.get_end_address(),
            "a DMI region without its address");
    return granted;
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
    in->invalidate_direct_mem_ptr(first, last);
  }
  unsigned transport_dbg(Payload& payload) override {
    const sc_dt::uint64 deltas = sc_core::sc_delta_count();
    const unsigned moved = out->transport_dbg(payload);
    require(sc_core::sc_delta_count() == deltas, "a debug access waited");
    require(moved <= payload.get_data_length(), "a debug access moved too much");
    return moved;
  }

  std::map<const Payload*, Transaction> live_;
  const Payload* request_ = nullptr;
  const Payload* response_ = nullptr;
};

}  // namespace scdcnn::test
