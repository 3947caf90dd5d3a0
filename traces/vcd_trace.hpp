// A VCD of the accelerator at transaction level: what each unit is doing, the DMA's bursts and the
// interrupt. Time 0 is one cycle before the first job that it sees.
#pragma once

#include <optional>
#include <ostream>

#include "scdcnn/accelerator/observer.hpp"
#include "scdcnn/interface/hardware.hpp"
#include "scdcnn/traces/vcd_writer.hpp"

namespace scdcnn::traces {

class VcdTrace : public Observer {
 public:
  VcdTrace(std::ostream& stream, const Hardware& hardware);
  /// Call it once, after the last event.
  void finish();

  void job_started(Cycles time) override;
  void job_ended(Cycles time) override;
  void command_started(Cycles time, std::int32_t index, const Command& command) override;
  void tile_started(std::int64_t index, const Interval& waited, Cycles end) override;
  void worked(Unit unit, const Interval& time, const Activity& activity) override;
  void masked(const Interval& time, const std::uint8_t* keep, std::int64_t neurons) override;
  void burst(const Burst& burst) override;
  void interrupt(Cycles time, bool level) override;
  void settled(Cycles time) override;

 private:
  using Signal = VcdWriter::Signal;

  VcdWriter::Picoseconds at(Cycles time) const;
  void pulse(Signal signal, const Interval& time) {
    writer_.pulse(signal, at(time.begin), at(time.end));
  }

  VcdWriter writer_;
  double period_ps_;
  std::optional<Cycles> origin_;
  Signal busy_;
  Signal interrupt_;
  Signal command_;
  Signal layer_;
  Signal tile_;
  Signal stalled_;
  PerUnit<Signal> unit_busy_;
  Signal drawing_;
  Signal mask_;
  Signal dropped_;
  Signal read_;
  Signal write_;
  Signal address_;
  Signal bytes_;
  Signal outstanding_;
};

}  // namespace scdcnn::traces
