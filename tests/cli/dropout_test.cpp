// `scdcnn run --mc-dropout`, as a user sees it.
#include <cmath>

#include "vcd.hpp"

namespace scdcnn::test {
namespace {

/// Dropout before a pooling, on one side of a residual sum, and between dense layers.
OnnxBuilder dropout_network(bool dropout = true) {
  OnnxBuilder model({kSymbolic, 3, 9, 9});
  const auto drop = [&](float ratio) {
    dropout ? model.then("Dropout", {model.scalar(ratio)}) : model.then("Identity");
  };
  model.then("Conv", {model.random({12, 3, 3, 3})});
  model.then("Relu");
  drop(0.25);
  const std::string fork = model.then("MaxPool", {}, window(3, 2));
  drop(0.1F);
  model.then("Add", {fork});
  model.then("Flatten");
  model.then("Gemm", {model.random({108, 40}, 0.1F)});
  model.then("Relu");
  drop(0.5);
  model.then("Gemm", {model.random({40, 5})});
  model.then("Softmax");
  return model;
}

std::vector<double> prediction_row(const Finished& run, std::size_t image) {
  std::vector<double> row;
  for (const std::string& cell :
       split(split(run.files.at("predictions.csv"), '\n').at(image + 1), ',')) {
    row.push_back(cell.empty() ? -1 : std::stod(cell));
  }
  return row;
}

TEST(McDropout, MasksDoNotDependOnThreadsTilesBatchOrLimit) {
  for (const std::string masks : {"", "dropout.generator=serial dropout.width=50 ",
                                  "dropout.rotation=random dropout.width=7 "}) {
    SCOPED_TRACE(masks);
    const auto run_with = [&](const std::string& options) {
      return run_model(dropout_network(),
                       std::string("--mc-dropout 3 --save-outputs ").append(masks).append(options));
    };
    const Finished plain = run_with("--limit 5");
    for (const char* other : {"--threads 3 batch=1", "batch=3 scratchpad.kib=2 array.units=7"}) {
      const Finished run = run_with(std::string("--limit 4 ") + other);
      EXPECT_THAT(plain.files.at("predictions.csv"),
                  testing::StartsWith(run.files.at("predictions.csv")));
      EXPECT_THAT(plain.outputs(), testing::IsSupersetOf(run.outputs()));
      EXPECT_EQ(run["/images"], 4);
    }
  }
}

TEST(McDropout, GivesTheMeanPredictionAndItsUncertaintyBesideFloat) {
  const Finished run = run_model(dropout_network(), "--mc-dropout 8 --limit 4 --save-outputs");
  EXPECT_THAT(
      run.files.at("predictions.csv"),
      testing::StartsWith("index,label,prediction,float_prediction,confidence,entropy,mutual_"
                          "information,float_confidence,float_entropy,float_mutual_information\n"));
  const Floats outputs = run.outputs();
  double mean_entropy = 0;
  for (std::size_t image = 0; image < 4; ++image) {
    const std::vector<double> row = prediction_row(run, image);
    const auto probabilities = std::span(outputs).subspan(image * 5, 5);
    double entropy = 0;
    for (const double p : probabilities) entropy -= p * std::log(p);
    EXPECT_NEAR(probabilities[static_cast<std::size_t>(row[2])], std::ranges::max(probabilities),
                1e-7);
    EXPECT_NEAR(row[4], std::ranges::max(probabilities), 1e-5);
    EXPECT_NEAR(row[5], entropy, 1e-5);
    EXPECT_GT(row[6], 0.05);
    EXPECT_LT(row[6], entropy);
    for (const std::size_t column : {4, 5, 6}) EXPECT_NEAR(row[column], row[column + 3], 0.03);
    mean_entropy += entropy / 4;
  }
  EXPECT_NEAR(run["/mc_dropout/uncertainty/entropy"], mean_entropy, 1e-5);
  EXPECT_THAT(run.each_layer("error"), testing::Each(testing::Lt(0.05)));

  // Passes that are all alike do not disagree.
  const Finished stuck = run_model(
      dropout_network(),
      "--mc-dropout 4 --limit 1 dropout.rotation=constant dropout.width=20 dropout.step=20");
  EXPECT_EQ(prediction_row(stuck, 0)[6], 0);
}

TEST(McDropout, CostsCoverAllPassesAndShowTheGating) {
  const auto run_with = [](const std::string& options) {
    return run_model(dropout_network(false), "--limit 2 " + options);
  };
  const Finished none = run_with("--mc-dropout 1 --dropout 0");
  const Finished one = run_with("--mc-dropout 1 --dropout 0.5 --trace vcd");
  const Finished three = run_with("--mc-dropout 3 --dropout 0.5 --trace power");
  EXPECT_LT(one["/layers/2/utilisation"], 0.51 * none["/layers/2/utilisation"]);
  // That layer has a fifth of the products, and gating saves no leakage.
  EXPECT_LT(one["/energy/components/array"], 0.95 * none["/energy/components/array"]);
  EXPECT_GT(one["/area/components/dropout"], 0);
  const Vcd vcd(one.files.at("trace.vcd"));
  EXPECT_THAT(vcd.signals.at("dropout.mask").changes,
              testing::Contains(testing::Pair(testing::_, testing::SizeIs(testing::Ge(50)))));
  EXPECT_EQ(three["/latency/cycles_per_image"], 3 * one["/latency/cycles_per_image"]);
  EXPECT_NEAR(three["/energy/joules_per_image"] / one["/energy/joules_per_image"], 3, 0.05);

  const Names rows = split(three.files.at("power.csv"), '\n');
  const Names header = split(rows[0], ',');
  const auto column = std::ranges::find(header, "dropout_w") - header.begin();
  double joules = 0;
  for (const std::string& row : std::span(rows).subspan(1)) {
    const Names cells = split(row, ',');
    joules += std::stod(cells[1]) * std::stod(cells.at(column));
  }
  EXPECT_NEAR(joules / 2 / three["/energy/components/dropout"], 1, 1e-5);

  const Finished timed = run_with("--mc-dropout 3 --dropout 0.5 --timing-only");
  for (const char* part : {"latency", "throughput", "area", "work"}) {
    EXPECT_EQ(timed.report.at(part), three.report.at(part));
  }
}

TEST(McDropout, OrdinaryRunsIgnoreDropoutNodes) {
  const Finished with = run_model(dropout_network(), "--limit 2 --save-outputs");
  const Finished without = run_model(dropout_network(false), "--limit 2 --save-outputs");
  EXPECT_EQ(with.outputs(), without.outputs());
  for (const char* part : {"latency", "energy", "area"})
    EXPECT_EQ(with.report.at(part), without.report.at(part));
  EXPECT_EQ(with["/area/components/dropout"], 0);
}

TEST(McDropout, RefusesWhatHasNothingToMaskOrToAverage) {
  const ScratchFolder folder;
  const auto refused = [&](const OnnxBuilder& model, const std::string& options,
                           const Names& parts) {
    expect_refusal(arguments({"run", folder.write("model.onnx", model.bytes()), "--out",
                              folder.path() / "out"},
                             options),
                   parts);
  };
  refused(dropout_network(false), "--mc-dropout 2", {"needs a Dropout node", "--dropout 0.5"});
  refused(dropout_network(), "--mc-dropout 0", {"--mc-dropout"});
  refused(dropout_network(), "--mc-dropout 2 --dropout 1", {"--dropout"});
  refused(dropout_network(), "--dropout 0.5", {"without --mc-dropout"});
  OnnxBuilder single({kSymbolic, 4});
  single.then("Dropout");
  single.then("Gemm", {single.random({4, 1})});
  refused(single, "--mc-dropout 2", {"only one output"});
  refused(single, "--mc-dropout 2 --dropout 0.5", {"dense layers after the first"});
}

}  // namespace
}  // namespace scdcnn::test
