#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/core/systems/linux/call.hpp>

namespace simcheck::detail::os {

/// All the small decisions within one step, which follow from one number. Schedule 0 is calm:
/// packets take the least latency and arrive whole, and threads run in turn until they block. Any
/// other switches on each kind of disturbance with even odds, since one often hides another.
class Schedule {
 public:
  explicit Schedule(std::uint64_t number = 0);

  sys::Nanoseconds latency(sys::Nanoseconds least, sys::Nanoseconds most);
  std::size_t segment_size(std::size_t left);
  /// Which of the threads that are ready goes next; 0 has waited longest.
  std::size_t pick(std::size_t count);
  /// How long a thread is held up before a call. After 0 it only lets the others go first.
  std::optional<sys::Nanoseconds> interruption(bool changes_disk);

 private:
  Random random_;
  bool varies_latency_ = false;
  bool splits_segments_ = false;
  bool preempts_ = false;
  bool stalls_ = false;
  bool has_slow_disk_ = false;
};

}  // namespace simcheck::detail::os
