#include <simcheck/core/systems/linux/net/network.hpp>
#include <simcheck/core/systems/programs/os/schedule.hpp>

// The odds here are not tuned. Each is high enough to strike within a run of a few requests.
namespace simcheck::detail::os {

Schedule::Schedule(std::uint64_t number) : random_(base::scramble(number)) {
  if (number == 0) return;
  for (bool* kind : {&varies_latency_, &splits_segments_, &preempts_, &stalls_, &has_slow_disk_}) {
    *kind = random_.flip({1, 2});
  }
}

sys::Nanoseconds Schedule::latency(sys::Nanoseconds least, sys::Nanoseconds most) {
  // Whole milliseconds make packets arrive together, and so threads run side by side.
  if (!varies_latency_) return least;
  return random_.between(least / net::millisecond, most / net::millisecond) * net::millisecond;
}

std::size_t Schedule::segment_size(std::size_t left) {
  return splits_segments_ && random_.flip({1, 3}) ? 1 + random_.below(left) : left;
}

std::size_t Schedule::pick(std::size_t count) { return preempts_ ? random_.below(count) : 0; }

std::optional<sys::Nanoseconds> Schedule::interruption(bool changes_disk) {
  // A fault falls between two milliseconds, so this lets one fall between any two changes.
  if (has_slow_disk_ && changes_disk) return net::millisecond;
  if (stalls_ && random_.flip({1, 64})) return random_.between(1, 5) * net::millisecond;
  if (preempts_ && random_.flip({1, 4})) return 0;
  return std::nullopt;
}

}  // namespace simcheck::detail::os
