#include <algorithm>

#include <simcheck/core/systems/parallel/optimistic/output_merger.hpp>

namespace simcheck::detail::parallel::optimistic {

void OutputMerger::add(unsigned worker, Stamp bound, Batch& outputs) {
  if (!has_listener()) return;
  const std::scoped_lock lock(mutex_);
  // One event's outputs have one stamp, and inserting each after its equals keeps their order.
  while (!outputs.empty()) held_.insert(outputs.extract(outputs.begin()));
  bounds_[worker] = bound;

  const Stamp complete = std::ranges::min(bounds_);
  while (!listener_threw_ && !held_.empty() && held_.begin()->first < complete) {
    try {
      listener_(held_.begin()->second);
    } catch (...) {
      listener_threw_ = true;
      throw;
    }
    held_.erase(held_.begin());
  }
}

}  // namespace simcheck::detail::parallel::optimistic
