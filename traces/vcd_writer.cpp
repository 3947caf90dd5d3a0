#include "scdcnn/traces/vcd_writer.hpp"

#include <array>
#include <charconv>
#include <limits>

namespace scdcnn::traces {

VcdWriter::VcdWriter(std::ostream& stream) : stream_(stream) {
  stream_ << "$version scdcnn $end\n$timescale 1ps $end\n";
}

void VcdWriter::open_scope(std::string_view name) {
  stream_ << "$scope module " << name << " $end\n";
}
void VcdWriter::close_scope() { stream_ << "$upscope $end\n"; }

VcdWriter::Signal VcdWriter::declare(std::string_view name, int bits) {
  std::string code;
  for (std::size_t rest = signals_.size(); code.empty() || rest > 0; rest /= 26) {
    code += static_cast<char>('A' + rest % 26);
  }
  stream_ << "$var wire " << bits << ' ' << code << ' ' << name;
  if (bits > 1) stream_ << " [" << bits - 1 << ":0]";
  stream_ << " $end\n";
  signals_.push_back({code, bits});
  return signals_.size() - 1;
}

void VcdWriter::set(Signal signal, Picoseconds time, std::uint64_t value) {
  changes_.push({time, changes_made_++, signal, false, value});
}

void VcdWriter::pulse(Signal signal, Picoseconds begin, Picoseconds end) {
  changes_.push({begin, changes_made_++, signal, true, 1});
  changes_.push({end, changes_made_++, signal, true, ~std::uint64_t{0}});
}

void VcdWriter::flush_before(Picoseconds time) {
  if (written_time_ < 0) {
    stream_ << "$enddefinitions $end\n#0\n$dumpvars\n";
    for (State& state : signals_) write_value(state);
    stream_ << "$end\n";
    written_time_ = 0;
  }
  std::vector<Signal> touched;
  while (!changes_.empty() && changes_.top().time < time) {
    const Picoseconds now = changes_.top().time;
    for (; !changes_.empty() && changes_.top().time == now; changes_.pop()) {
      const Change& change = changes_.top();
      std::uint64_t& value = signals_[change.signal].value;
      value = change.value + (change.relative ? value : 0);
      touched.push_back(change.signal);
    }
    for (const Signal signal : touched) {
      State& state = signals_[signal];
      if (state.bits == 1 ? (state.value != 0) == (state.written != 0)
                          : state.value == state.written) {
        continue;
      }
      if (now > written_time_) stream_ << '#' << (written_time_ = now) << '\n';
      write_value(state);
    }
    touched.clear();
  }
}

void VcdWriter::finish(Picoseconds margin) {
  flush_before(std::numeric_limits<Picoseconds>::max());
  stream_ << '#' << written_time_ + margin << '\n';
}

void VcdWriter::write_value(State& state) {
  state.written = state.value;
  if (state.bits == 1) {
    stream_ << (state.value != 0 ? '1' : '0');
  } else {
    std::array<char, 64> digits{};
    const char* end =
        std::to_chars(digits.data(), digits.data() + digits.size(), state.value, 2).ptr;
    (stream_ << 'b').write(digits.data(), end - digits.data()) << ' ';
  }
  stream_ << state.code << '\n';
}

}  // namespace scdcnn::traces
