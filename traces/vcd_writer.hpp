// Writes a value change dump (IEEE 1364) in picoseconds. Changes may come in any order: they wait
// until `flush_before` says that their time is complete, so memory does not grow with the trace.
#pragma once

#include <cstdint>
#include <ostream>
#include <queue>
#include <string>
#include <vector>

namespace scdcnn::traces {

class VcdWriter {
 public:
  using Signal = std::size_t;
  using Picoseconds = std::int64_t;

  explicit VcdWriter(std::ostream& stream);

  /// Declarations come before the first flush. Signals start at 0.
  void open_scope(std::string_view name);
  void close_scope();
  Signal declare(std::string_view name, int bits);

  void set(Signal signal, Picoseconds time, std::uint64_t value);
  /// Adds 1 for the time between. A signal of one bit shows whether the sum is above 0.
  void pulse(Signal signal, Picoseconds begin, Picoseconds end);

  void flush_before(Picoseconds time);
  /// Writes what is left, and a last time stamp after it so that viewers show the last change.
  void finish(Picoseconds margin);

 private:
  struct Change {
    Picoseconds time;
    std::uint64_t order;
    Signal signal;
    bool relative;
    std::uint64_t value;

    bool operator<(const Change& other) const {
      return time != other.time ? time > other.time : order > other.order;
    }
  };
  struct State {
    std::string code;
    int bits;
    std::uint64_t value = 0;
    std::uint64_t written = 0;
  };

  void write_value(State& state);

  std::ostream& stream_;
  std::vector<State> signals_;
  std::priority_queue<Change> changes_;
  std::uint64_t changes_made_ = 0;
  Picoseconds written_time_ = -1;
};

}  // namespace scdcnn::traces
