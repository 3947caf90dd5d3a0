// Reads a VCD as a viewer would, for a clock of 500 MHz.
#pragma once

#include <bitset>

#include "harness.hpp"

namespace scdcnn::test {

class Vcd {
 public:
  static constexpr std::int64_t kCyclePs = 2000;

  struct Signal {
    int bits = 0;
    /// By cycle, with the first job's start at 0.
    std::map<std::int64_t, std::string> changes;
  };

  explicit Vcd(const std::string& text) {
    std::istringstream words(text);
    std::map<std::string, Signal*> by_code;
    Names scopes = {""};
    const auto next = [&] {
      std::string word;
      words >> word;
      return word;
    };
    for (std::string word; words >> word && word != "$enddefinitions";) {
      if (word == "$upscope") scopes.pop_back();
      if (word != "$scope" && word != "$var") continue;
      next();
      if (word == "$scope") {
        const std::string name = next();
        scopes.push_back(name == "scdcnn" ? "" : scopes.back() + name + '.');
        continue;
      }
      const int bits = std::stoi(next());
      const std::string code = next();
      (by_code[code] = &signals[scopes.back() + next()])->bits = bits;
    }
    for (std::string word; words >> word;) {
      if (word[0] == '#') {
        const std::int64_t cycle = std::stoll(word.substr(1)) / kCyclePs - 1;
        EXPECT_GT(cycle, end);
        end = cycle;
      } else if (word[0] == 'b' || word[0] == 'r') {
        by_code.at(next())->changes[end] = word.substr(1);
      } else if (word[0] != '$') {
        by_code.at(word.substr(1))->changes[end] = word.substr(0, 1);
      }
    }
  }

  const std::string& digits(const std::string& name, std::int64_t cycle) const {
    const auto& changes = signals.at(name).changes;
    const auto after = changes.upper_bound(cycle);
    if (after == changes.begin()) throw std::out_of_range(name + " has no value yet");
    return std::prev(after)->second;
  }
  std::int64_t at(const std::string& name, std::int64_t cycle) const {
    return static_cast<std::int64_t>(std::stoull(digits(name, cycle), nullptr, 2));
  }
  std::int64_t signed_at(const std::string& name, std::int64_t cycle) const {
    const int unused = 64 - signals.at(name).bits;
    return at(name, cycle) << unused >> unused;
  }
  std::string text_at(const std::string& name, std::int64_t cycle) const {
    const std::string& bits = digits(name, cycle);
    std::string text;
    for (std::size_t bit = 0; bit < bits.size(); bit += 8) {
      text += static_cast<char>(std::bitset<8>(bits, bit, 8).to_ulong());
    }
    return text;
  }
  /// The cycles on which a signal of one bit is 1.
  Ints high(const std::string& name) const {
    Ints cycles;
    for (std::int64_t cycle = signals.at(name).changes.begin()->first; cycle < end; ++cycle) {
      if (at(name, cycle) != 0) cycles.push_back(cycle);
    }
    return cycles;
  }
  /// Of a real signal.
  double joules(const std::string& name) const {
    const auto& changes = signals.at(name).changes;
    double sum = 0;
    for (auto change = changes.begin(); change != changes.end(); ++change) {
      const std::int64_t until =
          std::next(change) == changes.end() ? end : std::next(change)->first;
      sum +=
          std::stod(change->second) * static_cast<double>(until - change->first) * kCyclePs * 1e-12;
    }
    return sum;
  }

  /// By their paths under the top scope.
  std::map<std::string, Signal> signals;
  /// The last time stamp.
  std::int64_t end = -2;
};

}  // namespace scdcnn::test
