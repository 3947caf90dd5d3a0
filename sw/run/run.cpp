#include "scdcnn/run/run.hpp"

#include <optional>

#include "scdcnn/common/parallel.hpp"
#include "scdcnn/graph/reference.hpp"
#include "scdcnn/platform/simulation.hpp"
#include "scdcnn/run/layer_errors.hpp"
#include "scdcnn/run/ledger.hpp"
#include "scdcnn/run/output_array.hpp"
#include "scdcnn/run/scoreboard.hpp"
#include "scdcnn/traces/power_trace.hpp"
#include "scdcnn/traces/vcd_trace.hpp"

namespace scdcnn::run {
namespace {

/// Each thread takes one share of the images.
std::vector<float> float_scores(const graph::Graph& graph, const data::Batch& batch) {
  const std::int64_t inputs = graph.input_shape().size();
  const std::int64_t outputs = graph.output_shape().size();
  const std::int64_t share =
      std::clamp<std::int64_t>((1 << 22) / compiler::tensor_elements(graph), 1,
                               ceil_div<std::int64_t>(batch.images, thread_count()));
  std::vector<float> scores(static_cast<std::size_t>(batch.images * outputs));
  parallel_for(ceil_div(batch.images, share), [&](std::int64_t part) {
    const std::int64_t first = part * share;
    const auto size = static_cast<std::size_t>(std::min(share, batch.images - first) * inputs);
    std::ranges::copy(graph::evaluate(graph, {&batch.pixels[first * inputs], size}),
                      &scores[first * outputs]);
  });
  return scores;
}

std::vector<std::string> host_steps(const graph::Graph& graph) {
  std::vector<std::string> steps = {"input preprocessing and rounding to codes"};
  if (!graph.input_mean.empty()) steps.emplace_back("subtracting the network's mean image");
  if (graph.tail == graph::HostTail::kSoftmax) steps.emplace_back("softmax");
  if (graph.tail == graph::HostTail::kLogSoftmax) steps.emplace_back("log-softmax");
  steps.emplace_back("argmax");
  return steps;
}

class Session {
 public:
  Session(const Network& network, const Request& request, const Sinks& sinks)
      : network_(network),
        request_(request),
        sinks_(sinks),
        batch_(static_cast<std::int32_t>(network.program.header.batch)),
        simulation_(request.config.hardware, network.program.image),
        ledger_(network, request.config),
        scoreboard_(network.graph, sinks.predictions) {
    simulation_.time(1);
    ledger_.set_latency(simulation_.statistics());
    simulation_.time(batch_);
    ledger_.set_throughput(simulation_.statistics());
  }

  Results time() {
    if (sinks_.vcd != nullptr || sinks_.power != nullptr) {
      start_traces(1);
      simulation_.time(batch_);
    }
    end_job();
    return finish();
  }

  Results run(data::DataSet& data) {
    const graph::Graph& graph = network_.graph;
    const std::int64_t images = std::min(data.size(), request_.limit.value_or(data.size()));
    if (sinks_.outputs != nullptr) {
      write_array_header(*sinks_.outputs, images, graph.output_shape().size());
    }
    LayerErrors errors(network_);
    simulation_.attach(errors);
    start_traces(ceil_div<std::int64_t>(images, batch_));
    for (std::int64_t done = 0; done < images; done += batch_) {
      if (sinks_.progress) sinks_.progress(done, images);
      const data::Batch batch =
          read_images(data, graph, std::min<std::int64_t>(batch_, images - done));
      errors.expect(batch.images);
      const std::vector<float> scores = simulation_.run(batch.pixels, done);
      end_job();
      errors.compare(batch.pixels);
      score(batch, scores);
    }
    if (sinks_.progress) sinks_.progress(images, images);
    simulation_.detach(errors);

    Results results = finish();
    results.data_source = data.source();
    if (request_.data) results.accuracy = scoreboard_.accuracy();
    results.host_steps = host_steps(graph);
    for (std::size_t layer = 0; layer < results.layers.size(); ++layer) {
      results.layers[layer].error = errors.error(layer);
    }
    return results;
  }

 private:
  void start_traces(std::int64_t jobs) {
    const config::Config& config = request_.config;
    if (sinks_.vcd != nullptr) simulation_.attach(vcd_.emplace(*sinks_.vcd, config.hardware));
    if (sinks_.power == nullptr) return;
    const Cycles rows_per_job = std::clamp<Cycles>(100000 / jobs, 16, 2000);
    simulation_.attach(power_.emplace(*sinks_.power, config.hardware, config.technology,
                                      ledger_.silicon(),
                                      ceil_div(simulation_.statistics().cycles, rows_per_job)));
  }

  void end_job() {
    ledger_.add(simulation_.statistics());
    if (!vcd_) return;
    simulation_.detach(*vcd_);
    vcd_->finish();
    vcd_.reset();
  }

  void score(const data::Batch& batch, std::span<const float> scores) {
    const std::vector<float> reference = float_scores(network_.graph, batch);
    const std::size_t size = scores.size() / static_cast<std::size_t>(batch.images);
    for (std::size_t image = 0; image * size < scores.size(); ++image) {
      const std::span<const float> own = scores.subspan(image * size, size);
      scoreboard_.add(own, std::span(reference).subspan(image * size, size),
                      batch.labels.empty() ? std::nullopt : std::optional(batch.labels[image]));
      if (sinks_.outputs != nullptr) {
        write_array_row(*sinks_.outputs, graph::finish_on_host(network_.graph, own));
      }
    }
  }

  Results finish() {
    if (power_) power_->finish();
    return ledger_.results();
  }

  const Network& network_;
  const Request& request_;
  const Sinks& sinks_;
  std::int32_t batch_;
  platform::Simulation simulation_;
  Ledger ledger_;
  Scoreboard scoreboard_;
  std::optional<traces::VcdTrace> vcd_;
  std::optional<traces::PowerTrace> power_;
};

}  // namespace

Results simulate(Network& network, const Request& request, const Sinks& sinks) {
  if (request.timing_only) return Session(network, request, sinks).time();
  const auto images = open_images(network.graph, request);
  fill_network(network, request);
  Session session(network, request, sinks);
  // Simulated DRAM holds the image from here on.
  network.program.image = std::vector<std::uint8_t>();
  return session.run(*images);
}

}  // namespace scdcnn::run
