// Importer, data reader and float reference together, against the top-1 accuracy that ONNX Runtime
// gives on whole test sets.
#include <algorithm>
#include <boost/iostreams/copy.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>
#include <fstream>
#include <iostream>

#include "scdcnn/data/data_set.hpp"
#include "scdcnn/graph/reference.hpp"
#include "scdcnn/import/import.hpp"
#include "scdcnn/support/files.hpp"

namespace scdcnn::test {
namespace {

namespace fs = std::filesystem;

struct Trained {
  std::string name;
  /// Right answers in the whole test set, and how many more or fewer are allowed.
  int correct;
  int tolerance;
  data::Preprocessing flags = {};
};

void PrintTo(const Trained& network, std::ostream* stream) { *stream << network.name; }

data::Preprocessing normalised(std::vector<float> mean, std::vector<float> deviation,
                               float input_range = 1, bool bgr = false) {
  return {input_range, bgr, std::move(mean), std::move(deviation), {}, {}};
}

std::vector<Trained> trained_networks() {
  const auto mnist = normalised({0.1307F}, {0.3081F});
  const auto halves = normalised({0.5F}, {0.5F});
  const auto cifar = normalised({0.4914F, 0.4822F, 0.4465F}, {0.247F, 0.243F, 0.261F});
  return {{"fashion_lenet5", 9065, 5},
          {"mnist_cntk_zoo8", 9890, 5},
          {"mnist_lenet5_pytorch", 9913, 5, mnist},
          {"mnist_cnn_bn_pytorch", 9916, 5, mnist},
          {"mnist_mlp_tanh_matlab", 9660, 5, normalised({0}, {1}, 255)},
          {"cifar10_alexnet", 7717, 5, halves},
          {"cifar10_alexnet_lrn_unrolled", 7717, 5, halves},
          {"cifar10_keras_nhwc", 6715, 5},
          {"cifar10_resnet20_pytorch", 9203, 5, cifar},
          {"cifar10_resnet8_qlinear", 8655, 50, cifar},
          {"imagenet_squeezenet_fp16", 155, 4, normalised({104, 117, 123}, {1}, 255, true)},
          {"imagenet_mobilenetv2_qdq", 162, 4,
           normalised({0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F})}};
}

fs::path test_set_of(const std::string& network, const ScratchFolder& scratch) {
  if (network.starts_with("fashion")) return "/usr/share/datasets/fashion-mnist";
  if (network.starts_with("mnist")) return shared_folder() / "data/mnist";
  if (network.starts_with("imagenet")) return shared_folder() / "data/imagenet-250";
  std::ifstream packed(shared_folder() / "data/cifar10/test_batch.bin.xz", std::ios::binary);
  boost::iostreams::filtering_istreambuf unpacked;
  unpacked.push(boost::iostreams::lzma_decompressor());
  unpacked.push(packed);
  std::ofstream file(scratch.path() / "test_batch.bin", std::ios::binary);
  boost::iostreams::copy(unpacked, file);
  return scratch.path();
}

int count_correct(const graph::Graph& graph, data::DataSet& images) {
  const auto classes = static_cast<std::size_t>(graph.output_shape().size());
  int correct = 0;
  for (data::Batch batch = images.read(8); batch.images > 0; batch = images.read(8)) {
    for (std::size_t i = 0; i < batch.pixels.size() && !graph.input_mean.empty(); ++i) {
      batch.pixels[i] -= graph.input_mean[i % graph.input_mean.size()];
    }
    const std::vector<float> outputs = evaluate(graph, batch.pixels);
    for (std::size_t image = 0; image < batch.labels.size(); ++image) {
      const auto scores =
          finish_on_host(graph, std::span(outputs).subspan(image * classes, classes));
      if (std::ranges::max_element(scores) - scores.begin() == batch.labels[image]) ++correct;
    }
  }
  return correct;
}

using FloatAccuracy = testing::TestWithParam<Trained>;

TEST_P(FloatAccuracy, EqualsThatOfOnnxRuntime) {
  SKIP_WITHOUT_SHARED_FOLDER();
  const Trained& network = GetParam();
  const graph::Graph graph =
      import::load_network(shared_folder() / "networks/trained" / (network.name + ".onnx"));
  const ScratchFolder scratch;
  const auto images =
      data::open_test_split(test_set_of(network.name, scratch),
                            {graph.input_shape(), graph.output_shape().size(), network.flags});
  const int correct = count_correct(graph, *images);
  std::cout << network.name << ": " << correct << " of " << images->size() << '\n';
  EXPECT_NEAR(correct, network.correct, network.tolerance);
}

INSTANTIATE_TEST_SUITE_P(Trained, FloatAccuracy, testing::ValuesIn(trained_networks()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace scdcnn::test
