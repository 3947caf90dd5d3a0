#include "scdcnn/explore/packing.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

// The bindings name every member, so a new one that is left out fails to compile.
#define SCDCNN_PACK(Type, ...)                            \
  template <class Archive>                                \
  void serialize(Archive& archive, scdcnn::Type& value) { \
    auto& [__VA_ARGS__] = value;                          \
    archive(__VA_ARGS__);                                 \
  }

namespace cereal {
SCDCNN_PACK(ToggleCounts, hits, chances)
SCDCNN_PACK(run::Accuracy, agreement, top1, top5, float_top1, float_top5)
SCDCNN_PACK(run::LayerError, total, own)
SCDCNN_PACK(explore::Prediction, label, own, reference)
SCDCNN_PACK(explore::Evaluation, predictions, outputs, accuracy, layer_errors, uncalibrated_node)
SCDCNN_PACK(explore::BitTrueRun, evaluation, counts)
SCDCNN_PACK(explore::Costs::Layer, name, cycles, joules)
SCDCNN_PACK(explore::Costs, cycles, seconds, images_per_second, joules, area_mm2, layers)
}  // namespace cereal

#undef SCDCNN_PACK

namespace scdcnn::explore {

template <class Value>
std::string pack(const Value& value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

template <class Value>
Value unpack(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  Value value;
  cereal::BinaryInputArchive{stream}(value);
  return value;
}

template std::string pack(const Costs&);
template std::string pack(const BitTrueRun&);
template Costs unpack(std::string);
template BitTrueRun unpack(std::string);

}  // namespace scdcnn::explore
