// Outcomes as bytes, for the pipes from workers and for the store. Every bit of a number is kept.
#pragma once

#include <string>

#include "scdcnn/explore/point.hpp"

namespace scdcnn::explore {

/// For Costs and BitTrueRun. Other types need archives.hpp.
template <class Value>
std::string pack(const Value& value);
template <class Value>
Value unpack(std::string bytes);

}  // namespace scdcnn::explore
