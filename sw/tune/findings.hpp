// What `scdcnn tune` prints and writes. docs/tuning.md describes both.
#pragma once

#include <optional>
#include <string>

#include "scdcnn/tune/tuning.hpp"

namespace scdcnn::tune {

/// Why the tuned design cannot be trusted to keep the budget, if it cannot.
std::optional<std::string> failure(const Tuning& tuning);

std::string summary(const Tuning& tuning);

/// tune.json.
std::string report_json(const Tuning& tuning);

}  // namespace scdcnn::tune
