// Arithmetic with constants, and the merging of nodes.
#include "harness.hpp"

namespace scdcnn::test {
namespace {

void normalise_two_channels(OnnxBuilder& model) {
  model.then("BatchNormalization",
             {model.floats({2}, {4, 9}), model.floats({2}, {1, 2}), model.floats({2}, {3, 5}),
              model.floats({2}, {3, 8})},
             {{"epsilon", 1.0F}});
}

TEST(Simplify, FoldsAffineStepsIntoTheConvolutionBefore) {
  OnnxBuilder model({1, 1, 1, 2});
  model.then("Conv", {model.floats({2, 1, 1, 1}, {2, -1}), model.floats({2}, {1, 0})});
  normalise_two_channels(model);
  model.then("Div", {model.floats({1, 2, 1, 1}, {0.5, 2})});
  model.node("Sub", {model.scalar(1), "Div1"});
  model.then("Dropout", {model.scalar(0.5)});
  const graph::Graph graph = load(model);
  ASSERT_THAT(kinds(graph), ElementsAre("conv 1x1/1"));
  EXPECT_EQ(graph.nodes[1].name, "Conv1");
  EXPECT_THAT(run_counting(model), near({-1, -9, 9, 10.5}));
}

TEST(Simplify, KeepsAffineStepsAfterAnActivationAsOneMap) {
  OnnxBuilder model({1, 2, 1, 1});
  model.then("Relu");
  normalise_two_channels(model);
  model.then("Mul", {model.scalar(2)});
  EXPECT_THAT(kinds(load(model)), ElementsAre("relu", "channel map"));
  EXPECT_THAT(run_counting(model), near({-6, -14}));
}

TEST(Simplify, LeavesAConvolutionThatOthersRead) {
  OnnxBuilder model({1, 1});
  const std::string product = model.then("MatMul", {model.floats({1, 1}, {3})});
  model.then("Mul", {model.scalar(10)});
  model.then("Sum", {product, "input"});
  model.then("Sub", {product});
  EXPECT_THAT(run_counting(model), ElementsAre(31));
}

TEST(Simplify, MergesClipsAndDropsIdleOnes) {
  OnnxBuilder model({1, 1, 4});
  model.then("Relu");
  model.then("Min", {model.scalar(3)});
  model.then("Clip", {model.scalar(2), model.scalar(5)});
  model.then("MaxPool", {}, {{"kernel_shape", Ints{1}}});
  model.then("Relu");
  EXPECT_THAT(kinds(load(model)), ElementsAre("clip 2 to 3", "max pool 1x1/1"));
  EXPECT_THAT(run_counting(model), ElementsAre(2, 2, 3, 3));
}

OnnxBuilder padded_row(const char* first_op) {
  OnnxBuilder model({1, 1, 1, 2}, 10);
  model.then(first_op);
  model.then("Pad", {}, {{"pads", Ints{0, 0, 0, 1, 0, 0, 0, 0}}});
  return model;
}

TEST(Simplify, FoldsPaddingWhereThatIsExact) {
  const Attributes pairs{{"kernel_shape", Ints{1, 2}}};
  OnnxBuilder convolved = padded_row("Identity");
  convolved.then("Conv", {convolved.floats({1, 1, 1, 2}, {10, 1})}, {{"pads", Ints{0, 0, 0, 1}}});
  EXPECT_THAT(kinds(load(convolved)), ElementsAre("conv 1x2/1"));
  EXPECT_THAT(run_counting(convolved), ElementsAre(1, 12, 20));

  OnnxBuilder averaged = padded_row("Identity");
  averaged.then("AveragePool", {}, pairs);
  EXPECT_THAT(kinds(load(averaged)), ElementsAre("average pool 1x2/1"));
  EXPECT_THAT(run_counting(averaged), ElementsAre(0.5, 1.5));

  OnnxBuilder rectified = padded_row("Relu");
  rectified.then("MaxPool", {}, pairs);
  EXPECT_THAT(kinds(load(rectified)), ElementsAre("relu", "max pool 1x2/1"));
}

TEST(Simplify, KeepsPaddingWhereFoldingWouldChangeTheResult) {
  OnnxBuilder signed_maximum = padded_row("Identity");
  signed_maximum.then("MaxPool", {}, {{"kernel_shape", Ints{1, 2}}});
  EXPECT_THAT(run(load(signed_maximum), {-1, -2}), ElementsAre(0, -1));

  OnnxBuilder two_paddings = padded_row("Identity");
  two_paddings.then("AveragePool", {}, {{"kernel_shape", Ints{1, 2}}, {"pads", Ints{0, 0, 0, 1}}});
  EXPECT_THAT(run_counting(two_paddings), ElementsAre(0.5, 1.5, 2));

  OnnxBuilder only_padding = padded_row("Relu");
  only_padding.then("MaxPool", {}, {{"kernel_shape", Ints{1, 1}}});
  EXPECT_THAT(run_counting(only_padding), ElementsAre(0, 1, 2));
}

TEST(Simplify, SortsNodesAndIgnoresDeadOnes) {
  OnnxBuilder model({1, 2});
  model.then("Erf");
  model.node("Tanh", {"input"});
  model.then("Sigmoid");
  model.reverse_nodes();
  EXPECT_THAT(kinds(load(model)), ElementsAre("tanh", "sigmoid"));
}

TEST(Names, AreUniqueValidText) {
  OnnxBuilder model({1, 2});
  for (const char* name : {"a#2", "a", "a", "", "b\xff\n\xc3\xa9"}) {
    model.then("Tanh");
    model.name_node(name);
  }
  Names names;
  for (const graph::Node& node : load(model).nodes) names.push_back(node.name);
  EXPECT_THAT(names, ElementsAre("input", "a#2", "a", "a#3", "Tanh4", "b?\xc3\xa9"));
}

TEST(MeanImage, IsLeftToTheHostInTheImagesOrder) {
  OnnxBuilder model({1, 2, 1, 2});
  model.then("Sub", {model.floats({2, 1, 2}, {10, 20, 30, 40})});
  model.then("LeakyRelu", {}, {{"alpha", 0.5F}});
  EXPECT_THAT(load(model).input_mean, ElementsAre(10, 30, 20, 40));
  EXPECT_THAT(run_counting(model), ElementsAre(-4.5, -9, -13.5, -18));
  model.then("Add", {"input"});
  EXPECT_THAT(loading(model), refuses("Add1", "with and without its mean image"));
}

OnnxBuilder spelled_lrn(std::int64_t size, const std::string& dividend = "input") {
  OnnxBuilder model({kSymbolic, 6, 2, 2});
  model.then("Relu");
  model.node("Mul", {"input", "input"});
  model.then("Unsqueeze", {model.list({1})});
  model.then("Pad", {model.list({0, 0, size / 2, 0, 0, 0, 0, (size - 1) / 2, 0, 0})});
  const std::string mean = model.then("AveragePool", {}, {{"kernel_shape", Ints{size, 1, 1}}});
  model.node("If", {model.integers({}, {0}, OnnxType::kBool)},
             {{"then_branch", Branch{"Erf", mean}}, {"else_branch", Branch{"Identity", mean}}});
  model.then("Squeeze", {model.list({1})});
  model.then("Mul", {model.scalar(0.3F)});
  model.then("Add", {model.scalar(2)});
  model.node("Div", {dividend, model.then("Pow", {model.scalar(0.75)})});
  return model;
}

TEST(SpelledLrn, EqualsTheOperator) {
  OnnxBuilder model({kSymbolic, 6, 2, 2});
  model.then("LRN", {}, {{"size", 3}, {"alpha", 0.3F}, {"bias", 2.0F}});
  EXPECT_THAT(kinds(load(spelled_lrn(3))), ElementsAre("lrn 3"));
  EXPECT_EQ(run_counting(spelled_lrn(3)), run_counting(model));
}

TEST(SpelledLrn, IsRefusedWhenItIsAnotherFunction) {
  EXPECT_THAT(loading(spelled_lrn(4)), refuses("AveragePool1", "odd size"));
  EXPECT_THAT(loading(spelled_lrn(3, "Relu1")), refuses("Div1", "LRN"));
}

}  // namespace
}  // namespace scdcnn::test
