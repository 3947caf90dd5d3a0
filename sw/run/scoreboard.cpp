#include "scdcnn/run/scoreboard.hpp"

#include <fmt/core.h>

#include <array>

namespace scdcnn::run {
namespace {

constexpr std::array kSides = {&Uncertainties::own, &Uncertainties::reference};
constexpr std::array kMeasures = {&Uncertainty::confidence, &Uncertainty::entropy,
                                  &Uncertainty::mutual_information};

/// What a network's only score must exceed for class 1: it is a probability or a logit.
float threshold(const graph::Graph& graph) {
  const auto makes = [&](graph::NodeId id, graph::Activation::Kind kind) {
    const auto* activation = std::get_if<graph::Activation>(&graph.nodes[id].operation);
    return activation != nullptr && activation->kind == kind;
  };
  graph::NodeId last = graph.nodes.size() - 1;
  // A quantized network rounds its probability.
  while (makes(last, graph::Activation::Kind::kClip)) last = graph.nodes[last].inputs.front();
  return makes(last, graph::Activation::Kind::kSigmoid) ? 0.5F : 0;
}

}  // namespace

Scoreboard::Scoreboard(const graph::Graph& graph, std::ostream& predictions, bool with_uncertainty,
                       std::int64_t first_index)
    : graph_(graph), predictions_(predictions), first_index_(first_index) {
  predictions_ << "index,label,prediction,float_prediction";
  if (with_uncertainty) {
    predictions_ << ",confidence,entropy,mutual_information,float_confidence,float_entropy,float_"
                    "mutual_information";
  }
  predictions_ << '\n';
}

void Scoreboard::add(std::span<const float> scores, std::span<const float> float_scores,
                     std::optional<std::int32_t> label,
                     const std::optional<Uncertainties>& uncertainty) {
  const std::int64_t prediction = predict(scores, label, hits_);
  const std::int64_t float_prediction = predict(float_scores, label, float_hits_);
  agreements_ += prediction == float_prediction ? 1 : 0;
  labelled_ = label.has_value();
  predictions_ << first_index_ + images_++ << ',';
  if (label) predictions_ << *label;
  predictions_ << ',' << prediction << ',' << float_prediction;
  if (uncertainty) {
    for (const auto side : kSides) {
      for (const auto measure : kMeasures) {
        predictions_ << fmt::format(",{:.6f}", *uncertainty.*side.*measure);
        uncertainty_sums_.*side.*measure += *uncertainty.*side.*measure;
      }
    }
  }
  predictions_ << '\n';
}

Uncertainties Scoreboard::mean_uncertainty() const {
  Uncertainties means = uncertainty_sums_;
  for (const auto side : kSides) {
    for (const auto measure : kMeasures) means.*side.*measure /= static_cast<double>(images_);
  }
  return means;
}

std::int64_t Scoreboard::predict(std::span<const float> scores, std::optional<std::int32_t> label,
                                 Hits& hits) const {
  if (scores.size() == 1) return predict(std::array{threshold(graph_), scores[0]}, label, hits);
  const auto score = [&](std::int64_t index) {
    return scores[graph_.output_order.empty() ? index : graph_.output_order[index]];
  };
  std::int64_t best = 0;
  std::int64_t ahead_of_label = 0;
  for (std::int64_t index = 0; index < std::ssize(scores); ++index) {
    if (score(index) > score(best)) best = index;
    if (label && (index < *label ? score(index) >= score(*label) : score(index) > score(*label))) {
      ++ahead_of_label;
    }
  }
  hits.top1 += best == label ? 1 : 0;
  hits.top5 += ahead_of_label < 5 ? 1 : 0;
  return best;
}

Accuracy Scoreboard::accuracy() const {
  const auto share = [this](std::int64_t count) {
    return static_cast<double>(count) / static_cast<double>(images_);
  };
  if (!labelled_) return {share(agreements_), {}, {}, {}, {}};
  return {share(agreements_), share(hits_.top1), share(hits_.top5), share(float_hits_.top1),
          share(float_hits_.top5)};
}

}  // namespace scdcnn::run
