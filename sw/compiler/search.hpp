// Small numerical searches for fitting circuits.
#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "scdcnn/common/box.hpp"

namespace scdcnn::compiler {

/// A compass search: it moves one coordinate at a time by its step, and halves all steps when none
/// helps. It needs no gradient, which circuits do not have.
std::vector<double> minimise(const std::function<double(const std::vector<double>&)>& loss,
                             std::vector<double> point, std::vector<double> steps);

struct Line {
  double slope = 1;
  double intercept = 0;
  /// Results below zero become zero, as in an unsigned code.
  bool clamped = false;

  double operator()(double x) const;
  double mean_squared_error(std::span<const float> x, std::span<const float> y) const;
};

/// The line with the least squared error. If x never varies any slope is as good, and it is
/// `prior`'s.
Line fit_line(std::span<const float> x, std::span<const float> y, const Line& prior);

/// A slope needs several samples even to be a guess.
inline constexpr std::int64_t kFewestLineSamples = 8;

/// A line for each channel of two tensors. With few samples or images most of a fit is chance, so
/// each leans towards `prior`. A slope below `least_slope` is raised about the channel's mean.
std::vector<Line> fit_channel_lines(std::span<const float> x, std::span<const float> y,
                                    const Box& box, const Line& prior,
                                    double least_slope = -HUGE_VAL);

}  // namespace scdcnn::compiler
