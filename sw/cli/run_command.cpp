#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <iostream>

#include "scdcnn/cli/commands.hpp"
#include "scdcnn/cli/trace_options.hpp"
#include "scdcnn/common/input_error.hpp"
#include "scdcnn/common/parallel.hpp"
#include "scdcnn/config/key.hpp"
#include "scdcnn/pages/page.hpp"
#include "scdcnn/report/documents.hpp"
#include "scdcnn/report/progress_bar.hpp"
#include "scdcnn/report/summary.hpp"
#include "scdcnn/report/text.hpp"
#include "scdcnn/run/run.hpp"

namespace scdcnn::cli {
namespace {

/// Opens what the run streams, and lists the names.
run::Sinks open_sinks(const Arguments& arguments, files::OutputFolder& folder,
                      std::vector<std::string>& names) {
  const auto open = [&](const char* name) { return &folder.open(names.emplace_back(name)); };
  run::Sinks sinks{*open("predictions.csv")};
  if (arguments.has("save-outputs")) {
    if (arguments.has("timing-only")) throw InputError("--timing-only computes no outputs to save");
    sinks.outputs = open("outputs.npy");
  }
  sinks.traces = read_traces(arguments, open);
  return sinks;
}

run::Results simulate_with_progress(run::Network& network, const run::Request& request,
                                    run::Sinks sinks, const files::OutputFolder& folder) {
  report::ProgressBar bar(std::cerr);
  const bool terminal = isatty(STDERR_FILENO) != 0;
  sinks.progress = [&](std::int64_t done, std::int64_t total) {
    folder.check();
    if (terminal) bar.show(done, total);
  };
  return run::simulate(network, request, sinks);
}

run::Request read_run_request(const Arguments& arguments) {
  constexpr std::int64_t kMostPasses = 10000;
  run::Request request = read_request(arguments);
  if (const auto passes = arguments.whole("mc-dropout", 1, kMostPasses)) {
    request.mc_passes = static_cast<std::int32_t>(*passes);
  }
  if (const auto ratio = arguments.text("dropout")) {
    if (!request.mc_passes) throw InputError("--dropout has no effect without --mc-dropout N");
    request.dropout_ratio = static_cast<float>(
        config::Domain{config::Domain::Kind::kReal, 0, 0.99}.parse("--dropout", *ratio));
  }
  return request;
}

void run_network(const Arguments& arguments) {
  const auto start = std::chrono::steady_clock::now();
  const run::Request request = read_run_request(arguments);
  files::OutputFolder folder(read_folder(arguments));
  std::ostream& report_file = folder.open("report.json");
  std::vector<std::string> names;
  const run::Sinks sinks = open_sinks(arguments, folder, names);
  std::ostream& page = folder.open(names.emplace_back(pages::kPageName));

  run::Network network = run::plan_network(request);
  const run::Results results = simulate_with_progress(network, request, sinks, folder);
  const std::string report = report::report_json(request, network, results, names);
  report_file << report;
  pages::write_run_page(page, report, folder.read_back("predictions.csv"));

  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::string text = report::run_summary(request, network, results);
  text += fmt::format("\nsimulated in {}", report::quantity(taken.count(), "s"));
  if (!request.timing_only) {
    const double work =
        static_cast<double>(results.bit_macs()) * static_cast<double>(results.images);
    text += fmt::format(" on {} thread{}: {}", thread_count(), thread_count() == 1 ? "" : "s",
                        report::quantity(work / taken.count(), "bit-MAC/s"));
  }
  commit_and_list(folder, text + '\n');
}

}  // namespace

Subcommand run_command() {
  return {
      "run", "MODEL",
      "Runs an ONNX network or a SCALE-Sim topology, and reports accuracy, time, energy and area.",
      join({config_options(),
            data_options(),
            {{"skip", "N", "leaves out the first N images"},
             {"limit", "N", "runs only N images"},
             {"timing-only", "", "counts cycles from shapes alone"},
             {"mc-dropout", "N",
              "averages N passes an image with dropout on, and gives the uncertainty"},
             {"dropout", "RATIO",
              "for those passes, masks each dense layer's inputs in place of Dropout nodes"},
             {"save-outputs", "", "also writes the network's outputs, as outputs.npy"}},
            trace_options(),
            work_options()}),
      run_network};
}

}  // namespace scdcnn::cli
