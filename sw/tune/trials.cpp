#include "scdcnn/tune/trials.hpp"

#include <algorithm>
#include <sstream>

#include "scdcnn/common/parallel.hpp"
#include "scdcnn/run/archives.hpp"
#include "scdcnn/run/run.hpp"
#include "scdcnn/run/scoreboard.hpp"
#include "scdcnn/workers/workers.hpp"

namespace scdcnn::tune {
namespace {

/// What one shard of a run found. Its energies are sums over its images.
struct Piece {
  std::vector<Contest> contests;
  std::vector<run::ExactSum> unit_joules;
  std::vector<run::ExactSum> site_joules;
  std::vector<double> site_cycles;
  double cycles = 0;
  double area_um2 = 0;
};

}  // namespace
}  // namespace scdcnn::tune

namespace cereal {
SCDCNN_PACK(tune::Contest, classes, label, own, reference)
SCDCNN_PACK(tune::Piece, contests, unit_joules, site_joules, site_cycles, cycles, area_um2)
SCDCNN_PACK(tune::Choice, length, circuits)
SCDCNN_PACK(tune::Reading, choice, noise)
}  // namespace cereal

namespace scdcnn::tune {
namespace {

/// Each worker compiles the network again, which a shard of fewer images would not repay.
constexpr std::int64_t kLeastShardImages = 128;

/// Does each index's work in a process of its own, and throws the fault of the lowest.
template <class Work>
auto in_workers(std::int64_t count, const Work& work) {
  std::vector<Reply> replies(static_cast<std::size_t>(count));
  Workers workers(thread_count());
  for (std::int64_t index = 0; index < count; ++index) {
    workers.add({[&work, index] { return pack(work(index)); },
                 [&replies, index](Reply reply) { replies[index] = std::move(reply); },
                 static_cast<int>(std::max<std::int64_t>(thread_count() / count, 1))});
  }
  workers.finish();
  std::vector<decltype(work(0))> values;
  values.reserve(replies.size());
  for (Reply& reply : replies) {
    values.push_back(unpack<decltype(work(0))>(text_or_throw(std::move(reply))));
  }
  return values;
}

Piece run_piece(const Space& space, const run::Request& request) {
  run::Network network;
  network.graph = space.graph();
  network.program = compiler::plan(network.graph, request.config.compiler_settings(), request.seed);
  Piece piece;
  std::ostringstream predictions;
  run::Sinks sinks{predictions};
  sinks.scores = [&](std::span<const float> own, std::span<const float> reference,
                     std::optional<std::int32_t> label) {
    piece.contests.push_back(Contest::of(run::class_scores(network.graph, own),
                                         run::class_scores(network.graph, reference), label));
  };
  const run::Results results = run::simulate(network, request, sinks);
  if (piece.contests.empty()) return piece;

  const run::CostSums& sums = results.sums.costs;
  piece.unit_joules.assign(sums.joules.begin(), sums.joules.end());
  piece.cycles = static_cast<double>(results.latency_cycles);
  piece.area_um2 = run::total(results.silicon.area_um2);
  for (const Site& site : space.sites()) {
    run::ExactSum& joules = piece.site_joules.emplace_back();
    double& cycles = piece.site_cycles.emplace_back();
    // Other circuits may split a site into more layers, or fewer.
    for (std::size_t layer = 0; layer < results.layers.size(); ++layer) {
      if (std::ranges::count(site.nodes, network.program.layers[layer].head()) == 0) continue;
      joules += sums.layers[layer].joules;
      cycles += static_cast<double>(results.layers[layer].cycles);
    }
  }
  return piece;
}

Trial join(std::span<const Piece> pieces) {
  const auto add = [](std::vector<run::ExactSum>& sums, const std::vector<run::ExactSum>& more) {
    for (std::size_t index = 0; index < more.size(); ++index) sums[index] += more[index];
  };
  Piece whole = pieces.front();
  for (const Piece& piece : pieces.subspan(1)) {
    whole.contests.insert(whole.contests.end(), piece.contests.begin(), piece.contests.end());
    add(whole.unit_joules, piece.unit_joules);
    add(whole.site_joules, piece.site_joules);
  }
  const auto images = static_cast<double>(whole.contests.size());
  Trial trial{std::move(whole.contests), {0, whole.cycles}, {}, whole.area_um2};
  for (const run::ExactSum& joules : whole.unit_joules)
    trial.cost.joules += joules.value() / images;
  for (std::size_t site = 0; site < whole.site_joules.size(); ++site) {
    trial.site_costs.push_back({whole.site_joules[site].value() / images, whole.site_cycles[site]});
  }
  return trial;
}

}  // namespace

std::vector<Trial> Trials::run(const std::vector<Design>& designs, const run::Slice& images) const {
  const std::int64_t shards = std::max<std::int64_t>(
      std::min(thread_count() / std::ssize(designs), images.size() / kLeastShardImages), 1);
  const std::vector<Piece> pieces = in_workers(std::ssize(designs) * shards, [&](std::int64_t
                                                                                     index) {
    run::Request request = request_;
    request.config = space_.configure(designs[index / shards]);
    request.skip = images.begin;
    request.limit = images.size();
    request.shard = {static_cast<std::int32_t>(index % shards), static_cast<std::int32_t>(shards)};
    return run_piece(space_, request);
  });
  std::vector<Trial> trials;
  for (std::size_t design = 0; design < designs.size(); ++design) {
    trials.push_back(join(std::span(pieces).subspan(design * shards, shards)));
  }
  return trials;
}

std::vector<std::vector<Reading>> Trials::probe_sites(std::int64_t images, double allowed) const {
  return in_workers(std::ssize(space_.sites()), [&](std::int64_t site) {
    const graph::Graph& graph = space_.graph();
    const data::Batch batch = run::read_images(*run::open_images(graph, request_), graph, images);
    return probe(space_, site, batch.pixels, allowed);
  });
}

}  // namespace scdcnn::tune
