// SCDCNN_SIMD limits the kernels' instructions.
#include "harness.hpp"

namespace scdcnn::test {
namespace {

TEST(Simd, AWrongNameListsChoicesThatAllGiveTheSameOutputs) {
  const std::string options = "--limit 2 --calibration-limit 2 --save-outputs";
  const Floats best = run_file("", options).outputs();

  setenv("SCDCNN_SIMD", "MMX", 1);
  const Outcome refused = execute({"inspect"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("SCDCNN_SIMD is 'MMX'"));
  const std::string line = split(refused.errors, '\n').front();
  const Names choices = split(line.substr(line.rfind(": ") + 2), ' ');
  EXPECT_FALSE(choices.empty());
  for (const std::string& choice : choices) {
    setenv("SCDCNN_SIMD", choice.c_str(), 1);
    EXPECT_EQ(run_file("", options).outputs(), best) << choice;
  }
  unsetenv("SCDCNN_SIMD");
}

}  // namespace
}  // namespace scdcnn::test
