// Ideal random streams, and what the tests of the circuits' laws measure on streams.
#pragma once

#include <numeric>

#include "dice.hpp"
#include "oracle_stream_stages.hpp"

namespace scdcnn::oracle {

inline constexpr int kLongStream = 4096;

/// Independent bits whose bipolar value is `x`.
inline Stream coin_flips(Dice& dice, double x) {
  Stream stream(kLongStream);
  for (int& signal : stream) signal = sign_of(dice.chance((x + 1) / 2));
  return stream;
}

/// The mean signal, leaving out the clocks that counters and histories take to settle.
inline double mean(const std::vector<Stream>& streams, int settling = 0) {
  double sum = 0;
  for (const Stream& stream : streams) {
    sum += std::accumulate(stream.begin() + settling, stream.end(), 0.0) /
           static_cast<double>(std::ssize(stream) - settling);
  }
  return sum / static_cast<double>(streams.size());
}

inline double variance(std::vector<Stream> streams) {
  const double centre = mean(streams);
  for (Stream& stream : streams) {
    for (int& signal : stream) signal *= signal;
  }
  return mean(streams) - centre * centre;
}

/// A stage without a window, on long streams.
inline StreamSetting setting_for(CircuitId id, const Shape& shape, int states = 0) {
  StreamSetting setting{{}, {.length = kLongStream, .seed = 77}, 1, {}};
  setting.stage.circuit = id;
  setting.stage.height = shape.height;
  setting.stage.width = shape.width;
  setting.channels.assign(shape.channels, {.states = states});
  return setting;
}

}  // namespace scdcnn::oracle
