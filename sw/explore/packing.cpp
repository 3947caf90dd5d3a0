#include "scdcnn/explore/packing.hpp"

#include "scdcnn/explore/archives.hpp"

namespace cereal {
SCDCNN_PACK(ToggleCounts, hits, chances)
SCDCNN_PACK(explore::Evaluation, images, accuracy, uncalibrated_node)
SCDCNN_PACK(explore::BitTrueRun, evaluation, counts)
SCDCNN_PACK(explore::Costs, cycles, seconds, images_per_second, joules, area_mm2)
}  // namespace cereal

namespace scdcnn::explore {

template std::string pack(const Costs&);
template std::string pack(const BitTrueRun&);
template Costs unpack(std::string);
template BitTrueRun unpack(std::string);

}  // namespace scdcnn::explore
