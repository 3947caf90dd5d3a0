// Throws the InputError of a fault in a data file, in the form "<file>: <what is wrong>".
#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>

#include "scdcnn/common/geometry.hpp"
#include "scdcnn/common/input_error.hpp"

namespace scdcnn::data {

template <class... Values>
[[noreturn]] void refuse(const std::string& file, fmt::format_string<Values...> text,
                         Values&&... values) {
  throw InputError(file + ": " + fmt::format(text, std::forward<Values>(values)...));
}

inline std::string shape_text(const Shape& shape) {
  return fmt::format("{}x{}x{}", shape.height, shape.width, shape.channels);
}

}  // namespace scdcnn::data
