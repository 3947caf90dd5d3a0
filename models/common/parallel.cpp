#include "scdcnn/common/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace scdcnn {

void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& body) {
  if (count > 1 && thread_count() > 1) {
    tbb::parallel_for(std::int64_t{0}, count, body);
    return;
  }
  for (std::int64_t index = 0; index < count; ++index) body(index);
}

void with_threads(int threads, const std::function<void()>& work) {
  if (threads == 0) threads = tbb::info::default_concurrency();
  // An arena alone gets no more workers than there are cores.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                  static_cast<std::size_t>(threads));
  tbb::task_arena(threads).execute(work);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace scdcnn
