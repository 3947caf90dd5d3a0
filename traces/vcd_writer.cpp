#include "scdcnn/traces/vcd_writer.hpp"

#include <bit>
#include <bitset>

#include "scdcnn/traces/trace.hpp"

namespace scdcnn::traces {
namespace {

constexpr std::size_t kMostTextBytes = 64;

/// Readers extend a vector with zeros.
std::string binary_digits(std::uint64_t value, int bits) {
  const std::string digits = std::bitset<64>(value).to_string().substr(64 - bits);
  return digits.substr(std::min(digits.find('1'), digits.size() - 1));
}

}  // namespace

VcdWriter::VcdWriter(std::ostream& stream, Picoseconds first, Picoseconds last)
    : stream_(stream), first_(first), last_(last) {
  stream_ << "$version scdcnn trace, format " << kFormatVersion << " $end\n$timescale 1ps $end\n";
}

void VcdWriter::open_scope(const std::string& name) {
  stream_ << "$scope module " << name << " $end\n";
  scopes_.push_back((scopes_.empty() ? "" : scopes_.back()) + name + '.');
}

void VcdWriter::close_scope() {
  stream_ << "$upscope $end\n";
  scopes_.pop_back();
}

VcdWriter::Signal VcdWriter::declare(const std::string& name, int bits, Kind kind) {
  std::string code;
  for (std::size_t rest = signals_.size(); code.empty() || rest > 0; rest /= 26) {
    code += static_cast<char>('A' + rest % 26);
  }
  stream_ << (kind == Kind::kReal ? "$var real " : "$var wire ") << bits << ' ' << code << ' '
          << name;
  if (bits > 1 && kind != Kind::kReal) stream_ << " [" << bits - 1 << ":0]";
  stream_ << " $end\n";
  variables_.push_back({scopes_.back() + name, bits, kind});
  signals_.push_back({code});
  return signals_.size() - 1;
}

VcdWriter::Signal VcdWriter::declare_text(const std::string& name, std::vector<std::string> texts) {
  std::size_t bytes = 1;
  for (const std::string& text : texts) bytes = std::clamp(text.size(), bytes, kMostTextBytes);
  for (std::string& text : texts) text.resize(bytes, ' ');
  const Signal signal = declare(name, static_cast<int>(8 * bytes), Kind::kText);
  signals_.back().texts = std::move(texts);
  return signal;
}

void VcdWriter::push(Signal signal, Picoseconds time, bool relative, std::uint64_t value) {
  ran_past_last_ |= time > last_;
  if (time <= last_) changes_.push({time, changes_made_++, signal, relative, value});
}

void VcdWriter::set(Signal signal, Picoseconds time, std::uint64_t value) {
  push(signal, time, false, value);
}

void VcdWriter::set_real(Signal signal, Picoseconds time, double value) {
  // In single precision, steps that differ only by rounding make no change.
  set(signal, time, std::bit_cast<std::uint32_t>(static_cast<float>(value)));
}

void VcdWriter::pulse(Signal signal, Picoseconds begin, Picoseconds end) {
  push(signal, begin, true, 1);
  push(signal, end, true, ~std::uint64_t{0});
}

void VcdWriter::flush_before(Picoseconds time) {
  std::vector<Signal> touched;
  while (!changes_.empty() && changes_.top().time < time) {
    const Picoseconds now = changes_.top().time;
    if (now > first_) write_first_values();
    for (touched.clear(); !changes_.empty() && changes_.top().time == now; changes_.pop()) {
      const Change& change = changes_.top();
      std::uint64_t& value = signals_[change.signal].value;
      value = change.value + (change.relative ? value : 0);
      touched.push_back(change.signal);
    }
    if (now <= first_) continue;
    for (const Signal signal : touched) {
      const State& state = signals_[signal];
      if (variables_[signal].bits == 1 ? (state.value != 0) == (state.written != 0)
                                       : state.value == state.written) {
        continue;
      }
      if (now > written_time_) stream_ << '#' << (written_time_ = now) << '\n';
      write_value(signal);
    }
  }
}

void VcdWriter::finish(Picoseconds margin) {
  flush_before(std::numeric_limits<Picoseconds>::max());
  write_first_values();
  stream_ << '#' << (ran_past_last_ ? last_ : written_time_) + margin << '\n';
}

void VcdWriter::write_first_values() {
  if (written_time_ >= 0) return;
  stream_ << "$enddefinitions $end\n#" << (written_time_ = first_) << "\n$dumpvars\n";
  for (Signal signal = 0; signal < signals_.size(); ++signal) write_value(signal);
  stream_ << "$end\n";
}

void VcdWriter::write_value(Signal signal) {
  State& state = signals_[signal];
  const Variable& variable = variables_[signal];
  state.written = state.value;
  if (variable.kind == Kind::kReal) {
    stream_ << 'r' << decimal(std::bit_cast<float>(static_cast<std::uint32_t>(state.value)), 7)
            << ' ';
  } else if (variable.kind == Kind::kText) {
    stream_ << 'b';
    for (const unsigned char byte : state.texts.at(state.value)) stream_ << std::bitset<8>(byte);
    stream_ << ' ';
  } else if (variable.bits == 1) {
    stream_ << (state.value != 0 ? '1' : '0');
  } else {
    stream_ << 'b' << binary_digits(state.value, variable.bits) << ' ';
  }
  stream_ << state.code << '\n';
}

}  // namespace scdcnn::traces
