// A CSV of each unit's mean power over equal steps of time, from the start of the first job that it
// sees. Leakage is counted while a job runs, so the rows add up to the energy of those jobs.
#pragma once

#include <deque>
#include <optional>
#include <ostream>

#include "scdcnn/accelerator/observer.hpp"
#include "scdcnn/cost/area.hpp"
#include "scdcnn/cost/technology.hpp"

namespace scdcnn::traces {

class PowerTrace : public Observer {
 public:
  PowerTrace(std::ostream& stream, const Hardware& hardware, const Technology& technology,
             const Silicon& silicon, Cycles step);
  /// Call it once, after the last event.
  void finish();

  void job_started(Cycles time) override;
  void worked(Unit unit, const Interval& time, const Activity& activity) override;
  void settled(Cycles time) override;

 private:
  void spread(std::size_t unit, Interval time, double joules);
  void write_row();

  std::ostream& stream_;
  Hardware hardware_;
  Technology technology_;
  Silicon silicon_;
  Cycles step_;
  std::optional<Cycles> origin_;
  Cycles leaked_until_ = 0;
  std::int64_t rows_written_ = 0;
  /// Joules, for the steps from the first one not yet written.
  std::deque<PerUnit<double>> steps_;
};

}  // namespace scdcnn::traces
