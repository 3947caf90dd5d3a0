// Layouts: the input's, reshapes and transposes, and selections of channels.
#include <algorithm>
#include <random>

#include "harness.hpp"

namespace scdcnn::test {
namespace {

const Attributes kToChannelsFirst{{"perm", Ints{0, 3, 1, 2}}};

Floats transposed(const Floats& values, const Ints& dims, const Ints& permutation) {
  const std::int64_t* size = dims.data();
  Floats result;
  for (std::int64_t index = 0; index < std::ssize(values); ++index) {
    std::int64_t source = 0;
    std::int64_t rest = index;
    for (auto axis = permutation.rbegin(); axis != permutation.rend(); rest /= size[*axis++]) {
      source += rest % size[*axis] *
                std::accumulate(dims.begin() + *axis + 1, dims.end(), std::int64_t{1},
                                std::multiplies<>());
    }
    result.push_back(values[static_cast<std::size_t>(source)]);
  }
  return result;
}

TEST(Layout, DenseLayerFollowsAnyChainOfReshapesAndTransposes) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 40; ++trial) {
    OnnxBuilder model({kSymbolic, 4, 2, 8});
    Floats expected = counting(64);
    for (int step = 0; step < 3; ++step) {
      Ints dims{1, 1, 1, 1, 1};
      for (int bit = 0; bit < 6; ++bit) dims[1 + random() % 4] *= 2;
      Ints permutation{0, 1, 2, 3, 4};
      std::shuffle(permutation.begin() + 1, permutation.end(), random);
      model.then("Reshape", {model.list(dims)});
      model.then("Transpose", {}, {{"perm", permutation}});
      expected = transposed(expected, dims, permutation);
    }
    EXPECT_EQ(run_counting(model), expected);

    model.then("Flatten");
    model.then("MatMul", {model.floats({64, 1}, counting(64))});
    EXPECT_THAT(run_counting(model),
                ElementsAre(std::inner_product(expected.begin(), expected.end(),
                                               counting(64).begin(), 0.0F)));
  }
}

TEST(Layout, ChannelsLastInputIsFoundFromItsFirstWindow) {
  OnnxBuilder model({kSymbolic, 1, 2, 5});
  model.then("Mul", {model.floats({5}, {1, 0, 0, 0, 10})});
  model.then("Transpose", {}, kToChannelsFirst);
  model.then("Conv", {model.floats({1, 5, 1, 1}, {1, 1, 1, 1, 1})});
  const graph::Graph graph = load(model);
  EXPECT_EQ(graph.input_shape(), (Shape{1, 2, 5}));
  EXPECT_THAT(run(graph, counting(10), false), ElementsAre(51, 106));
}

TEST(Layout, InputWithoutWindowsHasItsFewColoursAsChannels) {
  for (const Ints& dims : {Ints{1, 8, 6, 3}, Ints{1, 3, 8, 6}}) {
    OnnxBuilder model(dims);
    model.then("Flatten");
    EXPECT_EQ(load(model).input_shape(), (Shape{8, 6, 3}));
  }
}

TEST(Layout, FlatInputIsTheImageThatItIsReshapedInto) {
  OnnxBuilder model({kSymbolic, 12});
  model.then("Reshape", {model.list({-1, 2, 2, 3})});
  model.then("MaxPool", {}, {{"kernel_shape", Ints{2, 2}}});
  EXPECT_EQ(load(model).input_shape(), (Shape{2, 3, 2}));
  EXPECT_THAT(run_counting(model), ElementsAre(5, 6, 11, 12));
}

TEST(Layout, WindowsFollowSwappedRowsAndColumns) {
  OnnxBuilder model({1, 1, 2, 3});
  model.then("Transpose", {}, {{"perm", Ints{0, 1, 3, 2}}});
  model.then("Conv", {model.floats({1, 1, 2, 2}, {1, 10, 100, 1000})});
  EXPECT_THAT(run_counting(model), ElementsAre(5241, 6352));
}

TEST(Layout, ShapeArithmeticFoldsForAnyBatch) {
  for (const std::int64_t batch : {kSymbolic, std::int64_t{1}, std::int64_t{10}}) {
    OnnxBuilder model({batch, 2, 1, 2});
    model.then("Shape");
    model.then("Gather", {model.integers({}, {0})});
    model.then("Unsqueeze", {model.list({0})});
    model.node("Reshape", {"input", model.then("Concat", {model.list({-1})}, {{"axis", 0}})});
    model.then("Gemm", {model.floats({1, 4}, {1, 10, 100, 1000}), model.scalar(2)},
               {{"transB", 1}, {"beta", 0.25F}});
    EXPECT_THAT(run_counting(model), ElementsAre(4321.5));
  }
}

TEST(Layout, MatMulOnChannelsIsAPointwiseConvolution) {
  OnnxBuilder model({1, 2, 1, 2});
  model.then("Transpose", {}, {{"perm", Ints{0, 2, 3, 1}}});
  model.then("MatMul", {model.floats({2, 3}, {1, 0, 1, 0, 1, 10})});
  EXPECT_THAT(kinds(load(model)), ElementsAre("conv 1x1/1"));
  EXPECT_THAT(run_counting(model), ElementsAre(1, 3, 31, 2, 4, 42));
}

OnnxBuilder shuffled_channels() {
  OnnxBuilder model({kSymbolic, 6, 1, 2});
  model.then("Reshape", {model.list({0, 2, 3, 1, 2})});
  model.then("Transpose", {}, {{"perm", Ints{0, 2, 1, 3, 4}}});
  model.then("Reshape", {model.list({0, -1, 1, 2})});
  return model;
}

TEST(Channels, ShuffleIsOneNodeForAllItsReaders) {
  OnnxBuilder model = shuffled_channels();
  const std::string pooled = model.then("MaxPool", {}, {{"kernel_shape", Ints{1, 2}}});
  model.node("Conv", {"Reshape2", model.filled({6, 1, 1, 2}, 100)}, {{"group", 6}});
  model.then("Add", {pooled});
  EXPECT_THAT(kinds(load(model)),
              ElementsAre("channel map", "global max pool", "depthwise 1x2/1", "add"));
  EXPECT_THAT(run_counting(model), ElementsAre(302, 1508, 704, 1910, 1106, 2312));
}

TEST(Channels, ConstantsAndSumsFollowAShuffle) {
  OnnxBuilder model = shuffled_channels();
  model.then("Mul", {model.floats({6, 1, 1}, {0, 100, 0, 0, 10, 0})});
  model.then("Add", {"input"});
  EXPECT_THAT(run_counting(model), ElementsAre(1, 2, 703, 804, 5, 6, 7, 8, 59, 70, 11, 12));
}

TEST(Channels, SplitSliceGatherAndConcatSelectAndJoin) {
  OnnxBuilder model = shuffled_channels();
  model.node("Split", {"Reshape2"}, {{"axis", 1}, {"num_outputs", 2}}, 2);
  const std::string reversed =
      model.then("Slice", {model.list({-1}), model.list({-9}), model.list({1}), model.list({-2})});
  model.node("Gather", {"Split1:1", model.list({-1})}, {{"axis", 1}});
  model.then("Concat", {reversed}, {{"axis", -3}});
  EXPECT_THAT(kinds(load(model)), ElementsAre("channel map", "channel map", "concat"));
  EXPECT_THAT(run_counting(model), ElementsAre(11, 12, 3, 4, 1, 2));
}

TEST(Channels, ShortcutMaySubsampleAndPadChannels) {
  OnnxBuilder model({1, 1, 3, 3}, 18);
  model.then("Slice", {model.list({0, 0}), model.list({INT64_MAX, INT64_MAX}), model.list({2, 3}),
                       model.list({2, 2})});
  model.then("Pad", {model.list({1, 0}), "", model.list({1})});
  EXPECT_THAT(run_counting(model), ElementsAre(0, 0, 0, 0, 1, 3, 7, 9));
}

TEST(Reductions, TakeOneAxisOrBoth) {
  OnnxBuilder model({3, 2, 2, 3}, 18);
  model.then("ReduceMean", {model.list({-1})}, {{"keepdims", 0}});
  EXPECT_THAT(run_counting(model), ElementsAre(2, 5, 8, 11));
  model.then("ReduceMean", {model.list({-1})}, {{"keepdims", 0}});
  EXPECT_THAT(kinds(load(model)), ElementsAre("global average pool"));
  EXPECT_THAT(run_counting(model), ElementsAre(3.5, 9.5));
}

TEST(Pools, CeilModeDropsAWindowThatStartsInThePadding) {
  OnnxBuilder model({1, 1, 5});
  model.then("AveragePool", {},
             {{"kernel_shape", Ints{2}},
              {"strides", Ints{2}},
              {"pads", Ints{1, 1}},
              {"ceil_mode", 1},
              {"count_include_pad", 1}});
  EXPECT_THAT(run_counting(model), ElementsAre(0.5, 2.5, 4.5));
}

TEST(Softmax, TakesItsAxisAsTheOpsetSays) {
  OnnxBuilder old_style({1, 2, 1, 2}, 11);
  old_style.then("Softmax");
  EXPECT_EQ(load(old_style).tail, graph::HostTail::kSoftmax);
  old_style.then("Log");
  EXPECT_EQ(load(old_style).tail, graph::HostTail::kLogSoftmax);

  OnnxBuilder new_style({1, 2, 1, 2}, 13);
  new_style.then("Softmax", {}, {{"axis", 1}});
  EXPECT_THAT(loading(new_style), refuses("Softmax1", "axis 1", "4 scores"));
}

}  // namespace
}  // namespace scdcnn::test
