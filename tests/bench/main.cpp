// Times whole scdcnn processes, as users start them, beside the machine's popcount ceiling.
// Arguments pick the rows whose names hold them; "wide" adds networks and settings beyond the
// headlines.
#include <fmt/format.h>

#include <boost/json.hpp>
#include <chrono>
#include <sstream>

#include "scdcnn/bench/ceiling.hpp"
#include "scdcnn/support/process.hpp"
#include "scdcnn/support/trained.hpp"

namespace scdcnn::test {
namespace {

struct Workload {
  std::string network;
  std::string options;
  bool wide = false;
};

std::vector<Workload> workloads() {
  const std::string magnitudes = "--config sign-magnitude --set stream_length=";
  return {{"fashion_lenet5", ""},
          {"fashion_lenet5", "--threads 2"},
          {"fashion_lenet5", "--config sc-dcnn"},
          {"light_bvlc_alexnet", ""},
          {"light_bvlc_alexnet", magnitudes + "1024"},
          {"light_bvlc_alexnet", "--config sc-dcnn"},
          {"light_bvlc_alexnet", "--timing-only"},
          {"light_inception_v1", "--timing-only"},
          {"light_resnet50", "--timing-only"},
          {"light_vgg19", "--timing-only"},
          {"fashion_lenet5", "--limit 1", true},
          {"fashion_lenet5", "--limit 1000", true},
          {"fashion_lenet5", magnitudes + "32", true},
          {"fashion_lenet5", "--set stream_length=4096", true},
          {"fashion_lenet5", "--trace vcd,power", true},
          {"mnist_mlp_tanh_matlab", "", true},
          {"mnist_cntk_zoo8", "", true},
          {"cifar10_alexnet", "--limit 2000", true},
          {"cifar10_alexnet", "--limit 500 --config sc-dcnn", true},
          {"cifar10_resnet20_pytorch", "--limit 1000", true},
          {"imagenet_squeezenet_fp16", "--limit 64", true},
          {"imagenet_mobilenetv2_qdq", "--limit 64", true},
          {"light_inception_v1", "", true}};
}

/// Empty if the network is not there.
std::vector<std::string> network_arguments(const std::string& network,
                                           const ScratchFolder& scratch) {
  if (network == "fashion_lenet5") return {"--data", data_for(network, scratch)};
  if (shared_folder().empty()) return {};
  if (!network.starts_with("light")) return trained_arguments(network, scratch);
  return {shared_folder() / "networks/shapes" / (network + ".onnx"), "--random-weights"};
}

std::string measure(const Workload& workload, double ceiling, const ScratchFolder& scratch) {
  std::vector<std::string> words = network_arguments(workload.network, scratch);
  if (words.empty()) return "needs SCDCNN_SHARED_DIR | | | |";
  words.insert(words.begin(), {"run", "--out", scratch.path() / "out"});
  std::istringstream options(workload.options);
  for (std::string word; options >> word;) words.push_back(word);
  if (std::ranges::count(words, "--threads") == 0) words.insert(words.end(), {"--threads", "1"});

  const auto start = std::chrono::steady_clock::now();
  const Outcome outcome = Process(scdcnn_command(words)).wait();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (outcome.status != 0) throw std::runtime_error(outcome.errors);

  const auto report = boost::json::parse(read_file(scratch.path() / "out/report.json"));
  const std::string cost = fmt::format("{:.2f} | {}", taken.count(), outcome.peak_bytes >> 20);
  if (report.at("timing_only").as_bool()) return fmt::format("| {} | |", cost);
  const auto images = report.at("images").to_number<double>();
  const double rate =
      images * report.at_pointer("/work/bit_macs_per_image").to_number<double>() / taken.count();
  return fmt::format("{} | {} | {:.0f} | {:.0f} %", images, cost, rate / 1e9, 100 * rate / ceiling);
}

void print_table(std::vector<std::string> filters) {
  const bool wide = std::erase(filters, "wide") != 0;
  const bench::Ceiling ceiling = bench::measure_ceiling();
  fmt::print("Ceiling: {:.0f} G bit-MAC/s on one thread, with {}\n\n",
             ceiling.bit_macs_per_second / 1e9, ceiling.simd_target);
  fmt::print(
      "| network | options | images | seconds | MiB | G bit-MAC/s | of the ceiling |\n"
      "| --- | --- | --- | --- | --- | --- | --- |\n");
  const ScratchFolder scratch;
  for (const Workload& workload : workloads()) {
    const std::string name = fmt::format("{} | {}", workload.network, workload.options);
    const auto holds = [&](const std::string& part) {
      return name.find(part) != std::string::npos;
    };
    if ((workload.wide && !wide) || !std::ranges::all_of(filters, holds)) continue;
    fmt::print("| {} | {} |\n", name, measure(workload, ceiling.bit_macs_per_second, scratch));
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace scdcnn::test

int main(int count, char** words) try {
  scdcnn::test::print_table({words + 1, words + count});
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
