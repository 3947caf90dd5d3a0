// What a sweep prints: for each network, its Pareto front and the best points within the limits.
#pragma once

#include <string>

#include "scdcnn/explore/table.hpp"

namespace scdcnn::explore {

/// For a whole sweep whose rows are marked.
std::string sweep_summary(const Table& table);

/// Such as "1 point" or "1,000 points".
std::string count_of(std::int64_t count, std::string_view noun);

}  // namespace scdcnn::explore
