#include "scdcnn/compiler/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "scdcnn/common/parallel.hpp"

namespace scdcnn::compiler {

std::vector<double> minimise(const std::function<double(const std::vector<double>&)>& loss,
                             std::vector<double> point, std::vector<double> steps) {
  constexpr int kStepSizes = 3;
  constexpr int kMostSweeps = 16;
  double least = loss(point);
  // A point that did not win once cannot win later.
  std::set<std::vector<double>> seen = {point};
  for (int size = 0, sweep = 0; size < kStepSizes && sweep < kMostSweeps; ++sweep) {
    bool moved = false;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      for (int direction = 0; direction < 2; ++direction) {
        std::vector<double> trial = point;
        trial[axis] += steps[axis];
        if (const double found = seen.insert(trial).second ? loss(trial) : least; found < least) {
          least = found;
          point = trial;
          moved = true;
          break;
        }
        steps[axis] = -steps[axis];
      }
    }
    if (moved) continue;
    ++size;
    for (double& step : steps) step /= 2;
  }
  return point;
}

double Line::operator()(double x) const {
  const double y = slope * x + intercept;
  return clamped ? std::max(y, 0.0) : y;
}

double Line::mean_squared_error(std::span<const float> x, std::span<const float> y) const {
  double sum = 0;
  for (std::size_t index = 0; index < x.size(); ++index) {
    sum += std::pow((*this)(x[index]) - y[index], 2);
  }
  return sum / static_cast<double>(x.size());
}

Line fit_line(std::span<const float> x, std::span<const float> y, const Line& prior) {
  const bool clamped = prior.clamped;
  Line line{0, 1, clamped};
  // Zeros that the clamp already gets right pull on nothing, and each round finds more of them.
  for (int round = 0; round < (clamped ? 5 : 1); ++round) {
    double count = 0;
    double sum_x = 0;
    double sum_y = 0;
    double sum_xx = 0;
    double sum_xy = 0;
    for (std::size_t index = 0; index < x.size(); ++index) {
      if (clamped && y[index] <= 0 && line(x[index]) <= 0) continue;
      count += 1;
      sum_x += x[index];
      sum_y += y[index];
      sum_xx += double{x[index]} * x[index];
      sum_xy += double{x[index]} * y[index];
    }
    if (count == 0) break;
    const double spread = sum_xx - sum_x * sum_x / count;
    line.slope = spread > 1e-9 * sum_xx ? (sum_xy - sum_x * sum_y / count) / spread : prior.slope;
    line.intercept = (sum_y - line.slope * sum_x) / count;
  }
  return line;
}

std::vector<Line> fit_channel_lines(std::span<const float> x, std::span<const float> y,
                                    const Box& box, const Line& prior, double least_slope) {
  constexpr double kPriorSamples = 32;
  constexpr double kPriorImages = 2;
  const auto channels = static_cast<std::size_t>(box.channels.size());
  const auto samples = static_cast<std::size_t>(box.pixels());
  if (box.pixels() < kFewestLineSamples) return std::vector<Line>(channels, prior);
  const double trust =
      1 / (1 + kPriorSamples / static_cast<double>(samples) + kPriorImages / box.images.size());
  std::vector<Line> lines(channels);
  parallel_for(std::ssize(lines), [&](std::int64_t channel) {
    std::vector<float> own_x(samples);
    std::vector<float> own_y(samples);
    for (std::size_t index = 0; index < samples; ++index) {
      own_x[index] = x[index * channels + channel];
      own_y[index] = y[index * channels + channel];
    }
    const Line own = fit_line(own_x, own_y, prior);
    const double slope = std::lerp(prior.slope, own.slope, trust);
    const double raise = std::max(least_slope - slope, 0.0);
    const double mean =
        std::accumulate(own_x.begin(), own_x.end(), 0.0) / static_cast<double>(samples);
    lines[channel] = {slope + raise,
                      std::lerp(prior.intercept, own.intercept, trust) - raise * mean,
                      prior.clamped};
  });
  return lines;
}

}  // namespace scdcnn::compiler
