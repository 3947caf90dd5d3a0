// Ranks each image's scores, from the accelerator and from the float reference, and counts the
// hits.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <span>

#include "scdcnn/graph/graph.hpp"
#include "scdcnn/run/results.hpp"

namespace scdcnn::run {

class Scoreboard {
 public:
  /// Writes the header of predictions.csv, and later a row for each image.
  Scoreboard(const graph::Graph& graph, std::ostream& predictions, bool with_uncertainty,
             std::int64_t first_index = 0);

  /// The scores are one image's last tensors. Of equal scores, the lower class comes first.
  void add(std::span<const float> scores, std::span<const float> float_scores,
           std::optional<std::int32_t> label, const std::optional<Uncertainties>& uncertainty = {});
  Accuracy accuracy() const;
  Uncertainties mean_uncertainty() const;

 private:
  struct Hits {
    std::int64_t top1 = 0;
    std::int64_t top5 = 0;
  };
  std::int64_t predict(std::span<const float> scores, std::optional<std::int32_t> label,
                       Hits& hits) const;

  const graph::Graph& graph_;
  std::ostream& predictions_;
  std::int64_t first_index_;
  std::int64_t images_ = 0;
  std::int64_t agreements_ = 0;
  bool labelled_ = false;
  Hits hits_;
  Hits float_hits_;
  Uncertainties uncertainty_sums_;
};

}  // namespace scdcnn::run
