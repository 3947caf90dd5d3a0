// The DMA engine, the accelerator's TLM-2.0 initiator. It serves transfers one at a time, in order.
// Within a transfer it issues up to one burst a cycle, and keeps `dma.outstanding` of them in
// flight.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <cstdint>
#include <deque>
#include <systemc>
#include <tlm>
#include <vector>

#include "scdcnn/accelerator/context.hpp"
#include "scdcnn/accelerator/register_file.hpp"
#include "scdcnn/accelerator/timing_only.hpp"
#include "scdcnn/accelerator/transfer.hpp"

namespace scdcnn {

class Dma : public sc_core::sc_module {
 public:
  /// A transfer is complete once every ticket up to its own is. Ticket 0 stands for no transfer.
  using Ticket = std::int64_t;

  tlm_utils::simple_initiator_socket<Dma> socket{"socket"};

  Dma(const sc_core::sc_module_name& name, Context& context, const RegisterFile& registers);

  Ticket submit(const Transfer& transfer);
  /// False after a bus error or a reset.
  bool await(Ticket ticket);
  /// Ends a job: drops what has not begun, waits for the bus to fall quiet, and forgets any error.
  void drain();

 private:
  void serve();
  /// Returns the cycle on which the last response ends.
  Cycles perform(const Transfer& transfer);
  void account(const Transfer& transfer, const Interval& time);
  bool stopped() const { return failed_ || registers_.job_cancelled(); }

  Context& context_;
  const RegisterFile& registers_;
  std::deque<Transfer> queue_;
  Ticket submitted_ = 0;
  Ticket completed_ = 0;
  bool failed_ = false;
  sc_core::sc_event submitted_event_;
  sc_core::sc_event completed_event_;
  TimingOnly timing_only_;
};

}  // namespace scdcnn
