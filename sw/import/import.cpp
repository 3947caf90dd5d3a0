#include "scdcnn/import/import.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <new>

#include "scdcnn/import/graph_builder.hpp"
#include "scdcnn/import/onnx/translate.hpp"
#include "scdcnn/import/random_weights.hpp"
#include "scdcnn/import/refuse.hpp"
#include "scdcnn/import/topology.hpp"

namespace scdcnn::import {
namespace {

graph::Graph read_network(const std::filesystem::path& file, const Options& options) {
  const bool topology = boost::iequals(file.extension().string(), ".csv");
  const bool from_file = options.weights == Weights::kFromFile;
  graph::Graph graph =
      topology ? read_topology(file) : translate(read_onnx(file), from_file, options.keep_dropout);
  if (options.weights == Weights::kRandom || (topology && from_file)) {
    check_total_weights(graph);
    randomise_weights(graph, options.seed);
  }
  return graph;
}

}  // namespace

graph::Graph load_network(const std::filesystem::path& file, const Options& options) {
  try {
    return within(file.string(), [&] { return read_network(file, options); });
  } catch (const std::bad_alloc&) {
    refuse("{}: the network needs more memory than this process may use", file.string());
  }
}

}  // namespace scdcnn::import
