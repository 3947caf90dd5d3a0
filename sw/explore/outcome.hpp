// What is found out about one design point. docs/report.md defines each figure.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scdcnn/explore/workers.hpp"
#include "scdcnn/run/results.hpp"

namespace scdcnn::explore {

struct Prediction {
  std::optional<std::int32_t> label;
  std::int32_t own = 0;
  /// The float network's.
  std::int32_t reference = 0;
};

/// The part that no structural key changes, which needs a bit-true run.
struct Evaluation {
  /// One for each image.
  std::vector<Prediction> predictions;
  /// The rows of outputs.npy, if the workload keeps them.
  std::vector<float> outputs;
  /// None for synthetic images.
  std::optional<run::Accuracy> accuracy;
  std::vector<run::LayerError> layer_errors;
  std::optional<std::string> uncalibrated_node;
};

/// For one image.
struct Costs {
  struct Layer {
    std::string name;
    Cycles cycles = 0;
    double joules = 0;
  };

  Cycles cycles = 0;
  double seconds = 0;
  double images_per_second = 0;
  double joules = 0;
  double area_mm2 = 0;
  std::vector<Layer> layers;
};

struct Outcome {
  Status status = Status::kOk;
  /// Why it is not ok. The rest is then empty.
  std::string reason{};
  Costs costs{};
  /// Null for a timing-only workload.
  std::shared_ptr<const Evaluation> evaluation{};
};

}  // namespace scdcnn::explore
