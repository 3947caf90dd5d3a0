// The monitor against planted violations.
#include <gtest/gtest-spi.h>

#include "harness.hpp"
#include "scdcnn/accelerator/burst_pool.hpp"

namespace scdcnn::test {
namespace {

using sc_core::sc_time;

/// Both ends of a watched connection, moved by hand.
struct Puppets : sc_core::sc_module, tlm::tlm_fw_transport_if<>, tlm::tlm_bw_transport_if<> {
  explicit Puppets(const sc_core::sc_module_name& name) : sc_module(name) {
    initiator.bind(*this);
    target.bind(*this);
    initiator.bind(monitor.in);
    monitor.out.bind(target);
    monitor.on_complaint = [this](const std::string& text) { complaints.push_back(text); };
    for (Payload* payload : {&a, &b}) {
      payload->set_data_ptr(&byte);
      payload->set_data_length(1);
      payload->set_streaming_width(1);
    }
  }

  void forth(Payload& payload, tlm::tlm_phase phase, double ns = 0) {
    sc_time delay(ns, sc_core::SC_NS);
    initiator->nb_transport_fw(payload, phase, delay);
  }
  void back(Payload& payload, tlm::tlm_phase phase) {
    sc_time delay;
    target->nb_transport_bw(payload, phase, delay);
  }
  void respond(Payload& payload) {
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    back(payload, tlm::BEGIN_RESP);
  }
  /// The next call gets this answer.
  void answer(tlm::tlm_sync_enum status, tlm::tlm_phase phase) { next = {status, phase}; }

  tlm::tlm_sync_enum nb_transport_fw(Payload& /*payload*/, tlm::tlm_phase& phase,
                                     sc_time& /*delay*/) override {
    const auto [status, returned] = next.value_or(std::pair(tlm::TLM_ACCEPTED, phase));
    next.reset();
    phase = returned;
    return status;
  }
  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_time& delay) override {
    return nb_transport_fw(payload, phase, delay);
  }
  void b_transport(Payload& payload, sc_time& delay) override {
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    delay = sc_core::SC_ZERO_TIME;
  }
  bool get_direct_mem_ptr(Payload& /*payload*/, tlm::tlm_dmi& region) override {
    region.set_start_address(1);
    return true;
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}
  unsigned transport_dbg(Payload& /*payload*/) override { return 2; }

  Names complaints;
  tlm::tlm_initiator_socket<> initiator{"initiator"};
  tlm::tlm_target_socket<> target{"target"};
  ProtocolMonitor monitor{"monitor"};
  BurstPool pool;
  Payload& a = pool.take();
  Payload& b = pool.take();
  unsigned char byte = 0;
  std::optional<std::pair<tlm::tlm_sync_enum, tlm::tlm_phase>> next;
};

TEST(ProtocolMonitor, CatchesEachPlantedViolation) {
  using tlm::BEGIN_REQ, tlm::END_REQ, tlm::BEGIN_RESP, tlm::END_RESP;
  using P = Puppets;
  // clang-format off
  const std::pair<const char*, void (*)(P&)> plants[] = {
    {"a request before END_REQ", [](P& p) { p.forth(p.a, BEGIN_REQ); p.forth(p.b, BEGIN_REQ); }},
    {"a response before END_RESP", [](P& p) {
      p.forth(p.a, BEGIN_REQ); p.respond(p.a); p.forth(p.b, BEGIN_REQ); p.respond(p.b); }},
    {"a payload in flight was sent again", [](P& p) {
      p.forth(p.a, BEGIN_REQ); p.back(p.a, END_REQ); p.forth(p.a, BEGIN_REQ); }},
    {"END_REQ with no request", [](P& p) { p.back(p.a, END_REQ); }},
    {"a response with no request", [](P& p) { p.respond(p.a); }},
    {"END_RESP with no response", [](P& p) { p.forth(p.a, BEGIN_REQ); p.forth(p.a, END_RESP); }},
    {"a phase on the wrong path", [](P& p) { p.back(p.a, BEGIN_REQ); }},
    {"a response with no status", [](P& p) {
      p.answer(tlm::TLM_COMPLETED, BEGIN_REQ); p.forth(p.a, BEGIN_REQ); }},
    {"TLM_ACCEPTED with a change", [](P& p) {
      p.answer(tlm::TLM_ACCEPTED, END_REQ); p.forth(p.a, BEGIN_REQ); }},
    {"TLM_UPDATED with a wrong phase", [](P& p) {
      p.answer(tlm::TLM_UPDATED, BEGIN_REQ); p.forth(p.a, BEGIN_REQ); }},
    {"TLM_COMPLETED before a response", [](P& p) {
      p.forth(p.a, BEGIN_REQ); p.answer(tlm::TLM_COMPLETED, END_REQ); p.back(p.a, END_REQ); }},
    {"time ran backwards", [](P& p) { p.forth(p.a, BEGIN_REQ, 5); p.back(p.a, END_REQ); }},
    {"time ran backwards", [](P& p) {
      sc_time delay(5, sc_core::SC_NS); p.initiator->b_transport(p.a, delay); }},
    {"the request was altered", [](P& p) {
      p.forth(p.a, BEGIN_REQ); p.a.set_write(); p.respond(p.a); }},
    {"an unmanaged payload", [](P& p) { p.a.release(); p.forth(p.a, BEGIN_REQ); }},
    {"a payload was freed in flight", [](P& p) {
      p.forth(p.a, BEGIN_REQ); p.a.release(); p.respond(p.a); }},
    {"no data", [](P& p) { p.a.set_data_length(0); p.forth(p.a, BEGIN_REQ); }},
    {"byte enables of length 0", [](P& p) {
      p.a.set_byte_enable_ptr(&p.byte); p.forth(p.a, BEGIN_REQ); }},
    {"a request with the DMI hint", [](P& p) { p.a.set_dmi_allowed(true); p.forth(p.a, BEGIN_REQ); }},
    {"a DMI region without its address", [](P& p) {
      tlm::tlm_dmi region; p.initiator->get_direct_mem_ptr(p.a, region); }},
    {"a debug access moved too much", [](P& p) { p.initiator->transport_dbg(p.a); }}};
  // clang-format on
  sc_core::sc_vector<Puppets> puppets("puppets", std::size(plants));
  auto unfinished = std::make_unique<Puppets>("unfinished");
  platform::System system("system", {}, 1);
  system.host.execute([&] {
    for (std::size_t index = 0; index < puppets.size(); ++index) {
      plants[index].second(puppets[index]);
      EXPECT_EQ(puppets[index].complaints, Names{plants[index].first});
    }
    unfinished->forth(unfinished->a, BEGIN_REQ);
  });
  unfinished->monitor.on_complaint = nullptr;
  EXPECT_NONFATAL_FAILURE(unfinished.reset(), "a transaction never ended");
}

}  // namespace
}  // namespace scdcnn::test
