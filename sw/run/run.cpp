#include "scdcnn/run/run.hpp"

#include <optional>

#include "scdcnn/common/parallel.hpp"
#include "scdcnn/graph/reference.hpp"
#include "scdcnn/platform/simulation.hpp"
#include "scdcnn/run/layer_errors.hpp"
#include "scdcnn/run/ledger.hpp"
#include "scdcnn/run/output_array.hpp"
#include "scdcnn/run/pass_mean.hpp"
#include "scdcnn/run/scoreboard.hpp"
#include "scdcnn/run/tracer.hpp"

namespace scdcnn::run {
namespace {

/// Each thread takes one share of the images.
std::vector<float> float_scores(const graph::Graph& graph, const data::Batch& batch,
                                const MaskIndex& masks) {
  const std::int64_t inputs = graph.input_shape().size();
  const std::int64_t outputs = graph.output_shape().size();
  const std::int64_t share =
      std::clamp<std::int64_t>((1 << 22) / compiler::tensor_elements(graph), 1,
                               ceil_div<std::int64_t>(batch.images, thread_count()));
  std::vector<float> scores(static_cast<std::size_t>(batch.images * outputs));
  parallel_for(ceil_div(batch.images, share), [&](std::int64_t part) {
    const std::int64_t first = part * share;
    const auto size = static_cast<std::size_t>(std::min(share, batch.images - first) * inputs);
    std::ranges::copy(
        graph::evaluate(graph, {&batch.pixels[first * inputs], size}, {},
                        {masks.image + static_cast<std::uint64_t>(first), masks.pass}),
        &scores[first * outputs]);
  });
  return scores;
}

std::vector<std::string> host_steps(const graph::Graph& graph, bool masked) {
  std::vector<std::string> steps = {"input preprocessing and rounding to codes"};
  if (!graph.input_mean.empty()) steps.emplace_back("subtracting the network's mean image");
  if (masked) steps.emplace_back("the mean of the passes' softmax, and its uncertainty");
  if (graph.tail == graph::HostTail::kSoftmax) steps.emplace_back("softmax");
  if (graph.tail == graph::HostTail::kLogSoftmax) steps.emplace_back("log-softmax");
  steps.emplace_back("argmax");
  return steps;
}

/// Whole batches, because a job's energy depends on which images share it. The first shard has at
/// least those that the layers' errors come from.
Slice shard_of(const Slice& images, const Network& network, const Shard& shard) {
  const std::int64_t batch = network.program.header.batch;
  const std::int64_t batches = ceil_div(images.size(), batch);
  const std::int64_t watched = std::min(ceil_div(images_to_watch(network.graph), batch), batches);
  Slice part = shard.of(batches);
  if (Shard{0, shard.count}.of(batches).end < watched) {
    part = {0, watched};
    if (shard.index != 0) {
      const Slice rest = Shard{shard.index - 1, shard.count - 1}.of(batches - watched);
      part = {watched + rest.begin, watched + rest.end};
    }
  }
  const auto image = [&](std::int64_t job) {
    return std::min(images.begin + job * batch, images.end);
  };
  return {image(part.begin), image(part.end)};
}

class Session {
 public:
  Session(const Network& network, const Request& request, const Sinks& sinks, const Slice& images)
      : network_(network),
        request_(request),
        sinks_(sinks),
        images_(images),
        batch_(static_cast<std::int32_t>(network.program.header.batch)),
        passes_(request.mc_passes.value_or(1)),
        simulation_(request.config.hardware, network.program.image, {}, request.config.technology),
        ledger_(network, request.config, passes_),
        scoreboard_(network.graph, sinks.predictions, request.mc_passes.has_value(), images.begin),
        tracer_(sinks.traces, network, request, time_jobs(), ledger_.silicon(), images) {}

  Results time() {
    for (std::int32_t pass = 0; pass < passes_; ++pass) {
      // The job that gave the throughput serves as the first pass, unless a trace must see it.
      tracer_.before_job(0);
      if (pass > 0 || sinks_.traces.any()) simulation_.time(batch_, pass);
      end_job();
    }
    return finish();
  }

  Results run(data::DataSet& data) {
    const graph::Graph& graph = network_.graph;
    if (sinks_.outputs != nullptr) {
      write_array_header(*sinks_.outputs, images_.size(), graph.output_shape().size());
    }
    LayerErrors errors(network_);
    simulation_.attach(errors);
    data.skip(images_.begin);
    for (std::int64_t first = images_.begin; first < images_.end; first += batch_) {
      if (sinks_.progress) sinks_.progress(first - images_.begin, images_.size());
      const data::Batch batch =
          read_images(data, graph, std::min<std::int64_t>(batch_, images_.end - first));
      if (request_.mc_passes) {
        score_passes(batch, first, errors);
      } else {
        score_once(batch, first, errors);
      }
    }
    if (sinks_.progress) sinks_.progress(images_.size(), images_.size());
    simulation_.detach(errors);

    Results results = finish();
    results.sums.scores = scoreboard_.sums();
    results.data_source = data.source();
    results.uncalibrated_node = errors.uncalibrated_node();
    if (request_.data) results.accuracy = scoreboard_.accuracy();
    if (request_.mc_passes) results.uncertainty = mean_uncertainty(scoreboard_.sums());
    results.host_steps = host_steps(graph, request_.mc_passes.has_value());
    for (std::size_t layer = 0; layer < results.layers.size(); ++layer) {
      results.layers[layer].error = errors.error(layer);
    }
    return results;
  }

 private:
  /// The last tensors of a batch, from the accelerator and from the float network.
  struct Scores {
    std::vector<float> own;
    std::vector<float> reference;
  };

  /// Runs one image alone and then a full batch, with no data.
  platform::Simulation& time_jobs() {
    simulation_.time(1);
    ledger_.set_latency(simulation_.statistics());
    ledger_.set_dram(simulation_.dram_statistics());
    simulation_.time(batch_);
    ledger_.set_throughput(simulation_.statistics());
    return simulation_;
  }

  void end_job() {
    ledger_.add(simulation_.statistics());
    if (sinks_.job) sinks_.job(simulation_.statistics());
    tracer_.after_job();
  }

  Scores run_job(const data::Batch& batch, std::int64_t first, std::int32_t pass,
                 LayerErrors& errors) {
    const MaskIndex masks{static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(pass)};
    errors.expect(pass == 0 ? batch.images : 0, masks);
    tracer_.before_job(first);
    std::vector<float> own = simulation_.run(batch.pixels, first, pass);
    end_job();
    errors.compare(batch.pixels);
    return {std::move(own), float_scores(network_.graph, batch, masks)};
  }

  std::span<const float> row(std::span<const float> scores, std::size_t image) const {
    const auto size = static_cast<std::size_t>(network_.graph.output_shape().size());
    return scores.subspan(image * size, size);
  }

  void score_once(const data::Batch& batch, std::int64_t first, LayerErrors& errors) {
    const Scores scores = run_job(batch, first, 0, errors);
    for (std::size_t image = 0; image < static_cast<std::size_t>(batch.images); ++image) {
      score(batch, image, row(scores.own, image), row(scores.reference, image), {});
    }
  }

  void score_passes(const data::Batch& batch, std::int64_t first, LayerErrors& errors) {
    std::vector<PassMean> own(static_cast<std::size_t>(batch.images));
    std::vector<PassMean> reference(own.size());
    for (std::int32_t pass = 0; pass < passes_; ++pass) {
      const Scores scores = run_job(batch, first, pass, errors);
      for (std::size_t image = 0; image < own.size(); ++image) {
        own[image].add(row(scores.own, image));
        reference[image].add(row(scores.reference, image));
      }
    }
    for (std::size_t image = 0; image < own.size(); ++image) {
      score(batch, image, own[image].scores(), reference[image].scores(),
            Uncertainties{own[image].uncertainty(), reference[image].uncertainty()});
    }
  }

  void score(const data::Batch& batch, std::size_t image, std::span<const float> own,
             std::span<const float> reference, const std::optional<Uncertainties>& uncertainty) {
    const auto label = batch.labels.empty() ? std::nullopt : std::optional(batch.labels[image]);
    scoreboard_.add(own, reference, label, uncertainty);
    if (sinks_.scores) sinks_.scores(own, reference, label);
    if (sinks_.outputs != nullptr) {
      write_array_row(*sinks_.outputs, graph::finish_on_host(network_.graph, own));
    }
  }

  Results finish() {
    tracer_.finish();
    return ledger_.results();
  }

  const Network& network_;
  const Request& request_;
  const Sinks& sinks_;
  Slice images_;
  std::int32_t batch_;
  std::int32_t passes_;
  platform::Simulation simulation_;
  Ledger ledger_;
  Scoreboard scoreboard_;
  Tracer tracer_;
};

}  // namespace

Results simulate(Network& network, const Request& request, const Sinks& sinks) {
  if (request.timing_only) {
    if (request.shard.index != 0) return {};
    const Slice batch{0, network.program.header.batch};
    check_traces(sinks.traces, network, batch);
    return Session(network, request, sinks, batch).time();
  }
  const auto images = open_images(network.graph, request);
  const Slice chosen = shard_of(chosen_images(*images, request), network, request.shard);
  if (chosen.size() == 0) return {};
  check_traces(sinks.traces, network, chosen);
  fill_network(network, request);
  Session session(network, request, sinks, chosen);
  // Simulated DRAM holds the image from here on.
  network.program.image = std::vector<std::uint8_t>();
  return session.run(*images);
}

}  // namespace scdcnn::run
