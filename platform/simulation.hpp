// A System with a program image loaded, driven job by job from ordinary code. SystemC elaborates
// only once, so a process can make one of these.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "scdcnn/accelerator/monitor.hpp"
#include "scdcnn/driver/driver.h"
#include "scdcnn/interface/hardware.hpp"

namespace scdcnn::platform {

struct System;

class Simulation {
 public:
  /// For timing alone, `image` may end after its commands.
  Simulation(const Hardware& hardware, std::span<const std::uint8_t> image);
  ~Simulation();

  /// Runs one job on whole HWC images, and returns their output tensors.
  std::vector<float> run(std::span<const float> inputs, std::int64_t first_image,
                         std::int32_t pass = 0);
  /// Runs one job with no data.
  void time(std::int32_t images, std::int32_t pass = 0);
  /// Of the latest job.
  const JobStatistics& statistics() const;

  void attach(Observer& observer);
  void detach(Observer& observer);
  System& system() { return *system_; }
  /// Where the host put the image and the tensors.
  const scdcnn_job& addresses() const { return job_; }

 private:
  void run_job(std::uint64_t images, std::int64_t first_image, std::int32_t pass);

  scdcnn_image_header header_{};
  scdcnn_job job_{};
  std::unique_ptr<System> system_;
};

}  // namespace scdcnn::platform
