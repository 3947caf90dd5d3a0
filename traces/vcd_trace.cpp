#include "scdcnn/traces/vcd_trace.hpp"

#include <algorithm>
#include <cmath>

namespace scdcnn::traces {

VcdTrace::VcdTrace(std::ostream& stream, const Hardware& hardware)
    : writer_(stream), period_ps_(hardware.seconds(1) * 1e12) {
  writer_.open_scope("scdcnn");
  busy_ = writer_.declare("busy", 1);
  interrupt_ = writer_.declare("interrupt", 1);
  for (std::size_t index = 0; index < kUnitNames.size(); ++index) {
    writer_.open_scope(kUnitNames[index]);
    unit_busy_[index] = writer_.declare("busy", 1);
    if (static_cast<Unit>(index) == Unit::kSequencer) {
      command_ = writer_.declare("command", 32);
      layer_ = writer_.declare("layer", 32);
      tile_ = writer_.declare("tile", 64);
      stalled_ = writer_.declare("stalled", 1);
    } else if (static_cast<Unit>(index) == Unit::kDropout) {
      drawing_ = writer_.declare("drawing", 1);
      mask_ = writer_.declare("mask", 64);
      dropped_ = writer_.declare("dropped", 32);
    } else if (static_cast<Unit>(index) == Unit::kBus) {
      read_ = writer_.declare("read", 1);
      write_ = writer_.declare("write", 1);
      address_ = writer_.declare("address", hardware.bus.address_bits);
      bytes_ = writer_.declare("bytes", 16);
      outstanding_ = writer_.declare("outstanding", 16);
    }
    writer_.close_scope();
  }
  writer_.close_scope();
}

void VcdTrace::finish() { writer_.finish(std::llround(period_ps_)); }

VcdWriter::Picoseconds VcdTrace::at(Cycles time) const {
  return std::llround(static_cast<double>(time - origin_.value_or(time)) * period_ps_);
}

void VcdTrace::job_started(Cycles time) {
  if (!origin_) origin_ = time - 1;
  writer_.set(busy_, at(time), 1);
}

void VcdTrace::job_ended(Cycles time) { writer_.set(busy_, at(time), 0); }

void VcdTrace::command_started(Cycles time, std::int32_t index, const Command& command) {
  writer_.set(command_, at(time), static_cast<std::uint32_t>(index));
  writer_.set(layer_, at(time), static_cast<std::uint32_t>(command.layer));
}

void VcdTrace::tile_started(std::int64_t index, const Interval& waited, Cycles /*end*/) {
  pulse(stalled_, waited);
  writer_.set(tile_, at(waited.end), static_cast<std::uint64_t>(index));
}

void VcdTrace::worked(Unit unit, const Interval& time, const Activity& /*activity*/) {
  pulse(unit_busy_[unit], time);
}

void VcdTrace::masked(const Interval& time, const std::uint8_t* keep, std::int64_t neurons) {
  std::uint64_t bits = 0;
  for (int bit = 0; bit < std::min<std::int64_t>(neurons, 64); ++bit) {
    bits |= std::uint64_t{keep[bit]} << bit;
  }
  pulse(drawing_, time);
  writer_.set(mask_, at(time.end), bits);
  writer_.set(dropped_, at(time.end),
              static_cast<std::uint64_t>(std::count(keep, keep + neurons, 0)));
}

void VcdTrace::burst(const Burst& burst) {
  pulse(burst.write ? write_ : read_, burst.time);
  pulse(outstanding_, burst.time);
  writer_.set(address_, at(burst.time.begin), burst.address);
  writer_.set(bytes_, at(burst.time.begin), static_cast<std::uint64_t>(burst.bytes));
}

void VcdTrace::interrupt(Cycles time, bool level) {
  writer_.set(interrupt_, at(time), level ? 1 : 0);
}

void VcdTrace::settled(Cycles time) { writer_.flush_before(at(time)); }

}  // namespace scdcnn::traces
