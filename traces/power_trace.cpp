#include "scdcnn/traces/power_trace.hpp"

#include <array>
#include <charconv>
#include <numeric>

namespace scdcnn::traces {

PowerTrace::PowerTrace(std::ostream& stream, const Hardware& hardware, const Technology& technology,
                       const Silicon& silicon, Cycles step)
    : stream_(stream),
      hardware_(hardware),
      technology_(technology),
      silicon_(silicon),
      step_(step) {
  stream_ << "time_s,duration_s";
  for (const std::string_view unit : kUnitNames) stream_ << ',' << unit << "_w";
  stream_ << ",total_w\n";
}

void PowerTrace::finish() {
  while (!steps_.empty()) write_row();
}

void PowerTrace::job_started(Cycles time) {
  if (!origin_) origin_ = time;
  leaked_until_ = time;
}

void PowerTrace::worked(Unit unit, const Interval& time, const Activity& activity) {
  spread(static_cast<std::size_t>(unit), time, dynamic_joules(activity, technology_, hardware_));
}

void PowerTrace::settled(Cycles time) {
  if (!origin_) return;
  const double seconds = hardware_.seconds(static_cast<double>(time - leaked_until_));
  for (std::size_t unit = 0; unit < kUnitNames.size(); ++unit) {
    spread(unit, {leaked_until_, time}, silicon_.leakage_watts[unit] * seconds);
  }
  leaked_until_ = time;
  while (rows_written_ < (time - *origin_) / step_) write_row();
}

void PowerTrace::spread(std::size_t unit, Interval time, double joules) {
  if (!origin_) return;
  time = time.after(-*origin_ - rows_written_ * step_);
  time.begin = std::max<Cycles>(time.begin, 0);
  time.end = std::max(time.end, time.begin + 1);
  steps_.resize(std::max(steps_.size(), static_cast<std::size_t>(ceil_div(time.end, step_))));
  const double per_cycle = joules / static_cast<double>(time.end - time.begin);
  for (Cycles step = time.begin / step_; step * step_ < time.end; ++step) {
    const Cycles overlap =
        std::min(time.end, (step + 1) * step_) - std::max(time.begin, step * step_);
    steps_[step][unit] += per_cycle * static_cast<double>(overlap);
  }
}

void PowerTrace::write_row() {
  const auto write = [this](double number, int digits, char after) {
    std::array<char, 32> text{};
    const char* end = std::to_chars(text.data(), text.data() + text.size(), number,
                                    std::chars_format::general, digits)
                          .ptr;
    stream_.write(text.data(), end - text.data()) << after;
  };
  const double seconds = hardware_.seconds(static_cast<double>(step_));
  const PerUnit<double>& joules = steps_.front();
  write(static_cast<double>(rows_written_) * seconds, 12, ',');
  write(seconds, 12, ',');
  for (const double unit : joules) write(unit / seconds, 7, ',');
  write(std::accumulate(joules.begin(), joules.end(), 0.0) / seconds, 7, '\n');
  steps_.pop_front();
  ++rows_written_;
}

}  // namespace scdcnn::traces
