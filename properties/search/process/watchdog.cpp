#include <algorithm>
#include <ctime>
#include <utility>

#include <simcheck/properties/search/process/watchdog.hpp>

namespace simcheck::detail::process {

void Watchdog::start(Timeout timeout) {
  timeout_ = timeout;
  since_last_look_ = {};
  threads_.clear();
}

std::optional<unsigned> Watchdog::look() {
  // Looks are 10 ms apart. After a far longer gap this process was suspended or busy, and the
  // worker may have been too.
  constexpr double longest_gap = 0.1;
  const double gap = std::min(std::exchange(since_last_look_, {}).seconds(), longest_gap);
  threads_.resize(std::min(page_->last_thread + 1, SharedPage::max_threads));
  for (unsigned index = 0; index < threads_.size(); ++index) {
    Stillness& stillness = threads_[index];
    const std::uint64_t beats = page_->threads[index].heartbeat;
    if (beats != stillness.beats) {
      if (stillness.beats && model::is_in_model(*stillness.beats)) {
        timeout_.slowest_step = std::max(timeout_.slowest_step, stillness.seconds);
      }
      stillness = {beats, 0, timeout_.hurried ? processor_seconds() : 0};
      continue;
    }
    stillness.seconds += gap;
    if (model::is_in_model(beats) && is_too_long(stillness)) return index;
  }
  return std::nullopt;
}

bool Watchdog::is_too_long(const Stillness& stillness) const {
  if (stillness.seconds > timeout_.seconds) return true;
  if (!timeout_.hurried) return false;
  // A step that spins is judged by processor time, which a busy machine does not stretch. Five
  // looks' worth is the least that can be told from noise. One that blocks gets a whole second.
  constexpr double least_spin = 0.05;
  constexpr double least_wait = 1;
  const double allowance = 3 * timeout_.slowest_step;
  return stillness.seconds > least_wait + allowance ||
         processor_seconds() - stillness.processor_seconds_before > least_spin + allowance;
}

double Watchdog::processor_seconds() const {
  clockid_t clock = {};
  timespec used = {};
  if (::clock_getcpuclockid(worker_, &clock) == 0) ::clock_gettime(clock, &used);
  return static_cast<double>(used.tv_sec) + (static_cast<double>(used.tv_nsec) / 1e9);
}

}  // namespace simcheck::detail::process
