// Where weights come from: element types, quantization, external files and random values.
#include <cmath>

#include "harness.hpp"

namespace scdcnn::test {
namespace {

template <class Number>
std::string bytes_of(const std::vector<Number>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

Floats weights_of(const graph::Graph& graph) {
  return std::get<graph::Convolution>(graph.nodes.at(1).operation).weights;
}

TEST(ElementTypes, EveryRealTypeIsWidenedExactly) {
  const std::map<OnnxType, std::string> encodings{
      {OnnxType::kFloat16, bytes_of<std::uint16_t>({0x3e00, 0xc000, 0x0001})},
      {OnnxType::kBfloat16, bytes_of<std::uint16_t>({0x3fc0, 0xc000, 0x3380})},
      {OnnxType::kDouble, bytes_of<double>({1.5, -2, 0x1p-24})}};
  for (const auto& [type, bytes] : encodings) {
    OnnxBuilder model({1, 3});
    model.then("Cast", {}, {{"to", static_cast<int>(type)}});
    model.then("MatMul", {model.raw({3, 1}, type, bytes)});
    EXPECT_THAT(weights_of(load(model)), ElementsAre(1.5, -2, 0x1p-24F));
  }
  OnnxBuilder listed({1, 1});
  listed.then("MatMul", {listed.integers({1, 1}, {0xc000}, OnnxType::kFloat16)});
  EXPECT_THAT(weights_of(load(listed)), ElementsAre(-2));
}

Names scaling(OnnxBuilder& model, float scale, int zero_point, OnnxType type = OnnxType::kUint8) {
  return {model.scalar(scale), model.integers({}, {zero_point}, type)};
}

Names joined(std::initializer_list<Names> lists) {
  Names all;
  for (const Names& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

TEST(Quantization, PairKeepsTheReluThatIsFoldedIntoItsRange) {
  OnnxBuilder model({1, 1});
  model.node("DequantizeLinear",
             {model.integers({3, 1}, {-3, 2, 100}, OnnxType::kInt8), model.floats({3}, {1, 0.5, 2}),
              model.integers({3}, {0, -1, 0}, OnnxType::kInt8)},
             {{"axis", 0}});
  model.node("Gemm", {"input", "DequantizeLinear1"}, {{"transB", 1}});
  const Names relu6 = scaling(model, 6.0F / 255, -128, OnnxType::kInt8);
  for (int pair = 0; pair < 2; ++pair) {
    model.then("QuantizeLinear", relu6);
    model.then("Flatten");
    model.then("DequantizeLinear", relu6);
  }
  EXPECT_THAT(kinds(load(model)), ElementsAre("dense", "clip 0 to 6"));
  EXPECT_THAT(run_counting(model), near({0, 64 * 6.0F / 255, 6}));
}

void quantize_and_back(OnnxBuilder& model, float scale, int zero_point) {
  const Names steps = scaling(model, scale, zero_point);
  model.then("QuantizeLinear", steps);
  model.then("DequantizeLinear", steps);
}

TEST(Quantization, RoundsActivationsWithHalvesToEven) {
  OnnxBuilder model({1, 7});
  quantize_and_back(model, 2, 3);
  EXPECT_THAT(run(load(model), {-9, -3, 0.9F, 1, 3, 5, 600}), ElementsAre(-6, -4, 0, 0, 4, 4, 504));
}

TEST(Quantization, EveryRoundingSurvivesTheMergingOfClips) {
  OnnxBuilder model({1, 4});
  model.then("Clip", {model.scalar(1.5), model.scalar(100)});
  quantize_and_back(model, 2, 0);
  quantize_and_back(model, 3, 0);
  model.then("Clip", {model.scalar(0), model.scalar(10)});
  const Floats values{0, 4.9F, 7.2F, 50};
  EXPECT_EQ(kinds(load(model)).size(), 2);
  EXPECT_THAT(run(load(model), values), ElementsAre(3, 3, 9, 10));
  quantize_and_back(model, 3, 0);
  EXPECT_THAT(run(load(model), values), ElementsAre(3, 3, 9, 9));
}

TEST(Quantization, QLinearOperatorsRunOnRealNumbers) {
  OnnxBuilder model({4, 1, 1, 2});
  const Names narrow = scaling(model, 0.5, 10);
  const Names wide = scaling(model, 0.125, 128);
  const Names weight = scaling(model, 0.25, 0, OnnxType::kInt8);
  const auto int8 = [&](const Ints& dims, const Ints& values) {
    return Names{model.integers(dims, values, OnnxType::kInt8)};
  };
  const Names bias{model.integers({1}, {16}, OnnxType::kInt32)};
  const Names input{model.then("QuantizeLinear", narrow)};
  model.then("QLinearConv",
             joined({narrow, int8({1, 1, 1, 1}, {12}), weight, wide, bias}));   // 5, 8
  model.then("com.microsoft.QLinearAdd", joined({wide, input, narrow, wide}));  // 6, 10
  const Names sum{model.then("MaxPool", {}, {{"kernel_shape", Ints{1, 1}}})};
  model.node("com.microsoft.QLinearConcat", joined({wide, sum, wide, input, narrow}),
             {{"axis", 1}});
  model.then("com.microsoft.QLinearGlobalAveragePool", joined({wide, wide}));  // 8, 1.5
  model.then("Flatten");
  model.then("QLinearMatMul",
             joined({wide, int8({2, 2}, {4, -4, 8, 0}), weight, narrow}));  // 11, -5
  model.then("com.microsoft.QGemm", joined({narrow, int8({2, 1}, {40, 4}), weight, bias}));
  EXPECT_THAT(run_counting(model), near({107}));
}

TEST(Quantization, ProbabilitiesMayBeQuantized) {
  OnnxBuilder model({1, 2});
  const Names probability = scaling(model, 1.0F / 256, 0);
  model.then("Softmax");
  model.then("QuantizeLinear", probability);
  model.then("DequantizeLinear", probability);
  EXPECT_EQ(load(model).tail, graph::HostTail::kSoftmax);
}

TEST(Quantization, IntegersNeverPassForRealNumbers) {
  OnnxBuilder model({1, 2});
  model.then("QuantizeLinear", scaling(model, 0.5, 3));
  EXPECT_THAT(loading(model), refuses("output", "DequantizeLinear"));
  model.then("DequantizeLinear", scaling(model, 0.25, 3));
  EXPECT_THAT(loading(model), refuses("DequantizeLinear1", "same scale"));
  model.node("Relu", {"QuantizeLinear1"});
  EXPECT_THAT(loading(model), refuses("Relu1", "DequantizeLinear"));
}

TEST(ExternalData, ComesFromTheModelsFolderOnly) {
  const ScratchFolder folder;
  const std::string data = bytes_of<float>({1, 2, 3});
  folder.write("model/data/weights.bin", data);
  const std::filesystem::path outside = folder.write("model-2/weights.bin", data);
  create_symlink(outside, folder.path() / "model/link.bin");
  const auto from = [&](const std::string& location, const char* offset = "4",
                        const char* length = "8") {
    OnnxBuilder model({1, 2});
    model.then(
        "MatMul",
        {model.external({2, 1}, {{"location", location}, {"offset", offset}, {"length", length}})});
    return [file = folder.write("model/model.onnx", model.bytes())] {
      return import::load_network(file);
    };
  };
  EXPECT_THAT(weights_of(from("data/weights.bin")()), ElementsAre(2, 3));
  EXPECT_THAT(from(outside), refuses("model's folder"));
  EXPECT_THAT(from("../model-2/weights.bin"), refuses("model's folder"));
  EXPECT_THAT(from("link.bin"), refuses("link.bin", "symbolic link"));
  EXPECT_THAT(from("absent.bin"), refuses("absent.bin", "No such file"));
  EXPECT_THAT(from("data/weights.bin", "8"), refuses("truncated"));
  EXPECT_THAT(from("data/weights.bin", "-4"), refuses("offset", "'-4'"));
  EXPECT_THAT(from("data/weights.bin", "0", "12"), refuses("12 bytes", "needs 8"));
}

TEST(RandomWeights, ReplaceFillsAndFollowTheSeed) {
  OnnxBuilder model({1, 3});
  model.then("MatMul", {model.filled({3, 1}, 0.5)});
  EXPECT_FALSE(load(model).trained);
  EXPECT_THAT(weights_of(load(model)), ElementsAre(0.5, 0.5, 0.5));
  EXPECT_THAT(weights_of(load(model.bytes(), {Weights::kNone})), testing::IsEmpty());
  const auto seeded = [&](std::uint64_t seed) {
    return weights_of(load(model.bytes(), {Weights::kRandom, seed}));
  };
  EXPECT_EQ(seeded(1), seeded(1));
  EXPECT_NE(seeded(1), seeded(2));
}

TEST(RandomWeights, KeepADeepResidualNetworkAliveAndBounded) {
  OnnxBuilder model({1, 32, 6, 6});
  const auto convolve = [&] {
    model.then("Conv", {model.filled({32, 32, 3, 3}, 1)}, {{"auto_pad", "SAME_UPPER"}});
    const std::string fill = model.filled({32}, 0.02F);
    model.then("BatchNormalization", {fill, fill, fill, fill});
  };
  std::string stream = "input";
  for (int block = 0; block < 24; ++block) {
    convolve();
    model.then("Relu");
    convolve();
    model.then("Add", {stream});
    stream = model.then("Relu");
  }
  const graph::Graph graph = load(model.bytes(), {Weights::kRandom});
  EXPECT_FALSE(graph.trained);
  evaluate(graph, synthetic_input(graph, 0), [&](graph::NodeId id, std::span<const float> values) {
    const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    EXPECT_THAT(std::sqrt(squares / static_cast<double>(values.size())),
                testing::AllOf(testing::Gt(0.05), testing::Lt(20)))
        << graph.nodes[id].name;
  });
}

}  // namespace
}  // namespace scdcnn::test
