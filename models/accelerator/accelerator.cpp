#include "scdcnn/accelerator/accelerator.hpp"

#include "scdcnn/accelerator/sequencer.hpp"

namespace scdcnn {

struct Accelerator::Units {
  explicit Units(const Hardware& hardware) : context(hardware) {}

  Context context;
  RegisterFile register_file{"register_file", context};
  Dma dma{"dma", context, register_file};
  Scratchpad scratchpad{"scratchpad", context};
  Datapath datapath{"datapath", context};
  Sequencer sequencer{"sequencer", context, register_file, dma, scratchpad, datapath};
};

Accelerator::Accelerator(const sc_core::sc_module_name& name, const Hardware& hardware)
    : sc_module(name), units_(std::make_unique<Units>(hardware)) {
  registers.bind(units_->register_file.socket);
  units_->dma.socket.bind(memory);
  units_->register_file.reset.bind(reset);
  units_->register_file.interrupt.bind(interrupt);
}

Accelerator::~Accelerator() = default;

void Accelerator::set_timing_only(bool timing_only) { units_->context.timing_only = timing_only; }
void Accelerator::attach(Observer& observer) { units_->context.monitor.attach(observer); }
void Accelerator::detach(Observer& observer) { units_->context.monitor.detach(observer); }
const JobStatistics& Accelerator::statistics() const { return units_->context.monitor.job(); }

}  // namespace scdcnn
