// ONNX's own test cases. Each case of a listed operator must match, or be listed here as refused.
#include <regex>
#include <set>

#include "harness.hpp"

namespace scdcnn::test {
namespace {

const std::filesystem::path kOnnxTestData = "/usr/share/libonnx-testdata/data";

const std::set<std::string> kImageOperators{"Add",           "AveragePool", "BatchNormalization",
                                            "Clip",          "Concat",      "Conv",
                                            "Div",           "Dropout",     "Flatten",
                                            "Gather",        "Gemm",        "GlobalAveragePool",
                                            "GlobalMaxPool", "Identity",    "LRN",
                                            "LeakyRelu",     "LogSoftmax",  "MatMul",
                                            "MaxPool",       "Mul",         "Pad",
                                            "ReduceMax",     "ReduceMean",  "Relu",
                                            "Reshape",       "Sigmoid",     "Slice",
                                            "Softmax",       "Split",       "Squeeze",
                                            "Sub",           "Sum",         "Tanh",
                                            "Transpose",     "Unsqueeze"};

const std::set<std::string> kConstantOperators{"Add",
                                               "Ceil",
                                               "Concat",
                                               "Constant",
                                               "ConstantOfShape",
                                               "DequantizeLinear",
                                               "Div",
                                               "Equal",
                                               "Expand",
                                               "Flatten",
                                               "Floor",
                                               "Gather",
                                               "Greater",
                                               "Less",
                                               "Max",
                                               "Min",
                                               "Mul",
                                               "Neg",
                                               "Not",
                                               "Pow",
                                               "QuantizeLinear",
                                               "Reciprocal",
                                               "Reshape",
                                               "Shape",
                                               "Slice",
                                               "Split",
                                               "Sqrt",
                                               "Squeeze",
                                               "Sub",
                                               "Sum",
                                               "Transpose",
                                               "Unsqueeze",
                                               "Where"};

struct RefusedCases {
  /// A regular expression for the names after "test_".
  const char* names;
  const char* cause;
};

void expect_match(const OnnxCase& test_case, const graph::Graph& graph) {
  // The size after the batch is the number of channels, unless the input is read channels last.
  const Floats actual =
      run(graph, test_case.input, test_case.input_dims[1] == graph.input_shape().channels);
  ASSERT_EQ(actual.size(), test_case.expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    ASSERT_NEAR(actual[i], test_case.expected[i], 1e-5 + 1e-4 * std::abs(test_case.expected[i]));
  }
}

void check_cases(const std::string& suite, bool all_constant, int least_matches,
                 const std::vector<RefusedCases>& refused) {
  std::vector<std::pair<std::regex, const char*>> patterns;
  patterns.reserve(refused.size());
  for (const auto& [names, cause] : refused) patterns.emplace_back(names, cause);
  int matches = 0;
  for (const auto& folder : std::filesystem::directory_iterator(kOnnxTestData / suite)) {
    if (!exists(folder.path() / "model.onnx")) continue;
    const OnnxCase test_case = read_onnx_case(folder, all_constant);
    if (!(all_constant ? kConstantOperators : kImageOperators).contains(test_case.op)) continue;
    const std::string name = folder.path().filename().string().substr(5);
    SCOPED_TRACE(name);
    const auto listed = std::ranges::find_if(
        patterns, [&](const auto& pattern) { return std::regex_match(name, pattern.first); });
    if (listed != patterns.end()) {
      EXPECT_THAT([&] { load(test_case.model); }, refuses(listed->second));
      continue;
    }
    try {
      expect_match(test_case, load(test_case.model));
      ++matches;
    } catch (const InputError& error) {
      ADD_FAILURE() << "REFUSED " << name << " " << error.what();
    }
  }
  EXPECT_GE(matches, least_matches);
}

TEST(Conformance, NodeCasesOnImages) { check_cases("node", false, 999, {}); }

TEST(Conformance, NodeCasesOnConstants) { check_cases("node", true, 999, {}); }

TEST(Conformance, CasesConvertedFromPyTorch) { check_cases("pytorch-converted", false, 999, {}); }

}  // namespace
}  // namespace scdcnn::test
