// The binary baseline, as a user meets it.
#include "harness.hpp"

namespace scdcnn::test {
namespace {

using testing::Each;

TEST(Binary8, FollowsFloatAndHasNoGenerators) {
  const Finished run = run_model(branching_network(), "--config binary8 --limit 3 --save-outputs");
  EXPECT_THAT(run.each_layer("own_error"), Each(testing::Lt(0.03)));
  EXPECT_EQ(run["/energy/components/generators"], 0);
  EXPECT_EQ(run["/area/components/generators"], 0);
  EXPECT_GT(run["/energy/components/array"], 0);
  EXPECT_EQ(run["/work/bit_macs_per_image"], 64 * run["/work/macs_per_image"]);
  EXPECT_THAT(run.each_layer("operand_bits"), Each(8));
  EXPECT_TRUE(run.layers()[0].at("stream_length").is_null());

  const Finished tiled = run_model(branching_network(),
                                   "--config binary8 --limit 3 --save-outputs batch=2 "
                                   "scratchpad.kib=4 array.units=7 array.lanes=5");
  EXPECT_EQ(tiled.outputs(), run.outputs());
}

TEST(Binary8, NarrowerOperandsCostLessAndErrMore) {
  const Finished wide = run_model(branching_network(), "--config binary8 --limit 2");
  const Finished narrow = run_model(branching_network(), "--config binary8 --limit 2 value_bits=4");
  EXPECT_GT(narrow["/layers/0/own_error"], 4 * wide["/layers/0/own_error"]);
  EXPECT_LT(narrow["/area/components/array"], wide["/area/components/array"] / 2);
  EXPECT_LT(narrow["/energy/components/array"], wide["/energy/components/array"] / 2);
}

TEST(Binary8, CanTakeOneLayerOfAStochasticNetwork) {
  const Finished run =
      run_model(branching_network(),
                "--limit 2 value_bits=8 stream_length=64 layers.grouped.encoding=binary");
  EXPECT_EQ(run["/layers/0/stream_length"], 64);
  EXPECT_EQ(run["/layers/1/operand_bits"], 8);
  EXPECT_LT(run["/layers/1/own_error"], 0.03);
}

TEST(Binary8, RefusesWhatNeedsStreams) {
  const ScratchFolder folder;
  const fs::path model = folder.write("model.onnx", branching_network().bytes());
  const auto refuse = [&](const std::string& options, const Names& parts) {
    expect_refusal(arguments({"inspect", model, "--config", "binary8"}, options), parts);
  };
  refuse("stream_length=256", {"stream_length is a setting of bitstreams"});
  refuse("layers.grouped.adder=mux", {"layers.grouped.adder is a setting of bitstreams"});
  refuse("value_bits=10", {"3 to 8 bits", "value_bits is 10"});
  refuse("activation.relu=sc-relu", {"'stem'", "makes no streams"});
  refuse("lrn=gain-table", {"'stem'", "makes no streams"});
}

TEST(Activity, ATimingOnlyRunSaysWhatItAssumed) {
  const Finished timed = run_file({}, "--timing-only");
  EXPECT_EQ(timed.report.at_pointer("/energy/activity"), "assumed");
  for (const auto& [probe, rate] : timed.report.at_pointer("/layers/0/toggle_rates").as_object()) {
    std::ostringstream words;
    words << probe << ' ' << rate.as_double();
    EXPECT_THAT(timed.summary, testing::ContainsRegex("activity +assumed[^\n]*" + words.str()));
  }
}

}  // namespace
}  // namespace scdcnn::test
