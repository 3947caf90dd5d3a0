#include "scdcnn/cli/simd.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <cstdlib>
#include <string_view>
#include <vector>

#include "scdcnn/common/input_error.hpp"

namespace scdcnn::cli {

void limit_simd() {
  const char* wanted = std::getenv("SCDCNN_SIMD");
  if (wanted == nullptr || *wanted == '\0') return;
  std::vector<std::string_view> names;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    // Better targets have lower bits.
    if (names.emplace_back(hwy::TargetName(target)) == wanted) {
      return hwy::DisableTargets(target - 1);
    }
  }
  throw InputError(fmt::format("SCDCNN_SIMD is '{}'; on this machine it can be one of: {}", wanted,
                               fmt::join(names, " ")));
}

}  // namespace scdcnn::cli
