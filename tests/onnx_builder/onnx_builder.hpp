// Writes small ONNX models for tests, and adapts ONNX's own test cases. Protobuf stays inside.
//
//   OnnxBuilder model({kSymbolic, 1, 8, 8});
//   model.then("Conv", {model.random({4, 1, 3, 3})}, {{"pads", Ints{1, 1, 1, 1}}});
//   model.then("Relu");
//   folder.write("model.onnx", model.bytes());
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace scdcnn::test {

using Ints = std::vector<std::int64_t>;
using Floats = std::vector<float>;
using Names = std::vector<std::string>;

constexpr std::int64_t kSymbolic = -1;

/// Numbered as in ONNX's TensorProto.
enum class OnnxType {
  kFloat = 1,
  kUint8 = 2,
  kInt8 = 3,
  kInt32 = 6,
  kInt64 = 7,
  kString = 8,
  kBool = 9,
  kFloat16 = 10,
  kDouble = 11,
  kBfloat16 = 16,
};

/// A subgraph that gives the outer value `input` to one operator, or to `depth` nested Ifs first.
struct Branch {
  std::string op;
  std::string input;
  int depth = 0;
};

using Attributes = std::map<std::string, std::variant<int, float, std::string, Ints, Branch>>;

/// Values are named by strings. The input is "input", and a node and its first output share a name
/// such as "Conv1". The last node makes the model's output.
class OnnxBuilder {
 public:
  explicit OnnxBuilder(const Ints& input_dims, int opset = 13, std::uint64_t seed = 1);
  OnnxBuilder(OnnxBuilder&&) noexcept;
  ~OnnxBuilder();

  /// `op` may start with a domain, as in "com.microsoft.QLinearAdd". Further outputs are named
  /// "Split1:1" and so on.
  std::string node(const std::string& op, const Names& inputs, const Attributes& attributes = {},
                   int outputs = 1);
  /// A node whose first input is the last node's output, or else the model's input.
  std::string then(const std::string& op, Names more_inputs = {},
                   const Attributes& attributes = {});

  std::string floats(const Ints& dims, const Floats& values);
  std::string scalar(float value) { return floats({}, {value}); }
  /// Seeded, and uniform within `centre` plus or minus `spread`.
  std::string random(const Ints& dims, float spread = 0.5F, float centre = 0);
  /// A ConstantOfShape node.
  std::string filled(const Ints& dims, float value);
  std::string integers(const Ints& dims, const Ints& values, OnnxType type = OnnxType::kInt64);
  std::string list(const Ints& values) { return integers({std::ssize(values)}, values); }
  std::string raw(const Ints& dims, OnnxType type, const std::string& bytes);
  /// Floats in another file. `entries` holds "location", and perhaps "offset" and "length".
  std::string external(const Ints& dims, const std::map<std::string, std::string>& entries);

  void add_input(const std::string& name, const Ints& dims);
  void add_output(const std::string& name);
  /// Renames the last node, but not its output.
  void name_node(const std::string& name);
  void reverse_nodes();

  std::string bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A folder of ONNX's backend test data, made into a model with one input and one output.
struct OnnxCase {
  /// Empty unless the case is a single node.
  std::string op;
  std::string model;
  Ints input_dims;
  Floats input;
  /// Empty for an empty tensor, and for a type that is not read here.
  Floats expected;
};

/// Every input but the first becomes an initializer. With `all_constant` the first does too, and
/// the result is added to a new input of zeros.
OnnxCase read_onnx_case(const std::filesystem::path& folder, bool all_constant);

}  // namespace scdcnn::test
