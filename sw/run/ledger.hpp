// Turns the accelerator's job statistics into the time and energy of each layer.
#pragma once

#include "scdcnn/accelerator/monitor.hpp"
#include "scdcnn/config/config.hpp"
#include "scdcnn/run/network.hpp"
#include "scdcnn/run/results.hpp"

namespace scdcnn::run {

/// Each layer's name, shape and work.
std::vector<LayerResult> list_layers(const Network& network);

class Ledger {
 public:
  /// Each image takes `passes` jobs, and its figures cover them all.
  Ledger(const Network& network, const config::Config& config, std::int32_t passes = 1);

  const Silicon& silicon() const { return sums_.silicon; }
  /// A job of one image, and a job of a full batch.
  void set_latency(const JobStatistics& job);
  void set_dram(const platform::DramStatistics& job) { sums_.dram = job; }
  void set_throughput(const JobStatistics& job);
  /// Counts a job's energy and images.
  void add(const JobStatistics& job);
  Results results() const;

 private:
  const config::Config& config_;
  std::int32_t passes_;
  /// Energies and rates are sums over the jobs.
  Results sums_;
  std::vector<double> rate_weights_;
};

}  // namespace scdcnn::run
