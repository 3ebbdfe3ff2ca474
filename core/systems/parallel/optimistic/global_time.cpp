#include <algorithm>

#include <simcheck/core/systems/parallel/optimistic/global_time.hpp>

namespace simcheck::detail::parallel::optimistic {

void GlobalTime::report(const TimeReport& report) {
  const std::scoped_lock lock(mutex_);
  floor_ = std::min({floor_, report.waiting, report.posted});
  failed_ = std::min(failed_, report.failed);
  if (++reports_ < workers_) return;

  const bool failure_stands = failed_ < floor_;
  commitment_.round = round_.load(std::memory_order_relaxed);
  commitment_.bound = failure_stands ? failed_.successor() : floor_;
  commitment_.last = failure_stands || floor_ == Stamp::never();
  reports_ = 0;
  floor_ = failed_ = Stamp::never();
  round_.store(commitment_.round + 1, std::memory_order_release);
}

Commitment GlobalTime::commitment() const {
  const std::scoped_lock lock(mutex_);
  return commitment_;
}

}  // namespace simcheck::detail::parallel::optimistic
