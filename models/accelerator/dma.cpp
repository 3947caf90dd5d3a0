#include "scdcnn/accelerator/dma.hpp"

#include "scdcnn/accelerator/process.hpp"
#include "scdcnn/cost/blocks.hpp"

namespace scdcnn {

Dma::Dma(const sc_core::sc_module_name& name, Context& context, const RegisterFile& registers)
    : sc_module(name), context_(context), registers_(registers) {
  SCDCNN_HAS_PROCESS(Dma);
  SC_THREAD(serve);
  set_stack_size(1 << 20);
}

Dma::Ticket Dma::submit(const Transfer& transfer) {
  if (transfer.bytes() == 0) return 0;
  queue_.push_back(transfer);
  submitted_event_.notify();
  return ++submitted_;
}

bool Dma::await(Ticket ticket) {
  while (completed_ < ticket) wait(completed_event_);
  return !stopped();
}

void Dma::drain() {
  failed_ = true;
  await(submitted_);
  failed_ = false;
}

void Dma::serve() {
  for (;;) {
    while (queue_.empty()) wait(submitted_event_);
    if (!stopped()) {
      const Cycles begin = context_.clock.now();
      const Cycles end = perform(queue_.front());
      account(queue_.front(), {begin, end});
      if (!registers_.job_cancelled())
        wait(context_.clock.delay_until(end), registers_.reset_event());
    }
    queue_.pop_front();
    ++completed_;
    completed_event_.notify();
  }
}

Cycles Dma::perform(const Transfer& transfer) {
  const Hardware& hardware = context_.hardware;
  const Clock& clock = context_.clock;
  const std::uint64_t last_address = ~std::uint64_t{0} >> (64 - hardware.bus.address_bits);
  tlm::tlm_generic_payload payload;
  if (context_.timing_only && transfer.is_data) payload.set_extension(&timing_only_);

  Cycles next_issue = clock.now();
  Cycles end = next_issue;
  // When each request slot comes free.
  std::vector<Cycles> slots(static_cast<std::size_t>(hardware.dma.outstanding), next_issue);
  auto slot = slots.begin();
  for (BurstCursor burst(transfer, hardware.dma.burst_bytes); !burst.done() && !stopped();
       burst.advance()) {
    // A burst never crosses a multiple of its size, so its first address decides.
    failed_ = burst.address() > last_address;
    if (failed_) break;
    const Cycles issue = std::max(next_issue, *slot);
    payload.set_command(transfer.write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
    payload.set_address(burst.address());
    payload.set_data_ptr(burst.local());
    payload.set_data_length(static_cast<unsigned>(burst.bytes()));
    payload.set_streaming_width(static_cast<unsigned>(burst.bytes()));
    payload.set_dmi_allowed(false);
    payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
    sc_core::sc_time delay = clock.delay_until(issue);
    socket->b_transport(payload, delay);
    // Some memory models leave the status untouched after a good access.
    if (payload.get_response_status() < tlm::TLM_INCOMPLETE_RESPONSE) failed_ = true;

    *slot = std::max(clock.arrival(delay), issue + 1);
    end = std::max(end, *slot);
    context_.monitor.tell([&](Observer& observer) {
      observer.burst({transfer.write, burst.address(), burst.bytes(), {issue, *slot}});
    });
    next_issue = issue + 1;
    if (++slot == slots.end()) slot = slots.begin();
  }
  payload.clear_extension(&timing_only_);
  return end;
}

void Dma::account(const Transfer& transfer, const Interval& time) {
  Monitor& monitor = context_.monitor;
  (transfer.write ? monitor.command().bytes_written : monitor.command().bytes_read) +=
      transfer.bytes();
  const auto bytes = static_cast<double>(transfer.bytes());
  monitor.logic(Unit::kDma, time,
                blocks::dma(context_.hardware) * (bytes / context_.hardware.bus.width_bytes),
                Probe::kValues);
  monitor.work(Unit::kDma, time, {.buffer_bytes = 2 * bytes});
  if (transfer.is_data) monitor.work(Unit::kScratchpad, time, {.scratchpad_bytes = bytes});
  monitor.work(Unit::kBus, time, {.bus_bytes = bytes});
  monitor.work(Unit::kDram, time, {.dram_bytes = bytes});
}

}  // namespace scdcnn
