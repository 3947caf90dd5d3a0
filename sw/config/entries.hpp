// Reads a JSON file, with comments and trailing commas, as a flat list of dotted keys.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace scdcnn::config {

struct Entry {
  std::string key;
  /// A string's content without the spaces around it, or a number as it was typed.
  std::string text;
};

/// Throws InputError, with the line, for bad syntax, a list, null, or a key that comes twice.
std::vector<Entry> read_entries(const std::filesystem::path& file);

}  // namespace scdcnn::config
