#include "scdcnn/explore/workload.hpp"

#include "scdcnn/common/input_error.hpp"
#include "scdcnn/common/parallel.hpp"
#include "scdcnn/explore/digest.hpp"
#include "scdcnn/import/import.hpp"
#include "scdcnn/run/network.hpp"
#include "scdcnn/workers/workers.hpp"

namespace scdcnn::explore {
namespace {

constexpr std::string_view kLabelled = "labelled ";

std::string digest_files(const std::vector<std::filesystem::path>& files) {
  Digest digest;
  for (const std::filesystem::path& file : files) digest.add_file(file);
  return digest.text();
}

}  // namespace

std::string digest_network(const std::filesystem::path& file) {
  return digest_files(import::network_files(file));
}

std::string digest_images(const graph::Graph& graph, const run::Request& request) {
  constexpr std::int64_t kImagesAtOnce = 64;
  Digest digest;
  const auto images = run::open_images(graph, request);
  const run::Slice chosen = run::chosen_images(*images, request);
  images->skip(chosen.begin);
  for (std::int64_t first = chosen.begin; first < chosen.end; first += kImagesAtOnce) {
    const data::Batch batch =
        run::read_images(*images, graph, std::min(kImagesAtOnce, chosen.end - first));
    digest.add(first).add(batch.pixels).add(batch.labels);
  }
  run::CalibrationImages calibration(graph, request);
  for (std::int64_t index = 0; index < calibration.count(); ++index) digest.add(calibration.next());
  return std::string(images->labelled() ? kLabelled : "") + digest.text();
}

Workload::Workload(run::Request request) : request_(std::move(request)) {
  if (request_.mc_passes) throw std::logic_error("a workload has no masked passes");
  const auto files = import::network_files(request_.model);
  const std::string network = digest_files(files);
  graph_ = run::load_graph(request_);
  if (digest_files(files) != network) {
    throw InputError(request_.model.string() + " changed while it was read; start again");
  }
  if (!request_.timing_only) {
    images_digest_ = in_worker([this] { return digest_images(graph_, request_); });
    labelled_ = images_digest_.starts_with(kLabelled);
  }
  Digest digest;
  digest.add(program_digest()).add(network).add(images_digest_).add(std::to_string(request_.seed));
  for (const bool flag : {request_.random_weights, request_.data.has_value()}) {
    digest.add(flag ? 1 : 0);
  }
  digest_ = digest.text();
}

void Workload::check_images(const graph::Graph& graph) const {
  if (digest_images(graph, request_) == images_digest_) return;
  throw InputError("the images changed while they were in use; start again");
}

}  // namespace scdcnn::explore
