#include "scdcnn/report/shell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "scdcnn/report/text.hpp"

namespace scdcnn::report {
namespace {

bool is_plain(unsigned char byte) {
  return std::isalnum(byte) != 0 ||
         std::string_view("+,-./:=@_").find(static_cast<char>(byte)) != std::string::npos;
}

std::string shell_word(const std::string& word) {
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  if (printable(valid_utf8(word)) == word) {
    return '\'' + boost::replace_all_copy(word, "'", R"('\'')") + '\'';
  }
  std::string escaped = "$'";
  for (const char letter : word) {
    const auto byte = static_cast<unsigned char>(letter);
    escaped += is_plain(byte) ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
  }
  return escaped + '\'';
}

}  // namespace

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words)
    line.append(line.empty() ? "" : " ").append(shell_word(word));
  return line;
}

}  // namespace scdcnn::report
