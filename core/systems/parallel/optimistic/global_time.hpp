#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include <simcheck/core/systems/parallel/message.hpp>

namespace simcheck::detail::parallel::optimistic {

/// What a worker knows that could still disturb the past.
struct TimeReport {
  Stamp waiting = Stamp::never();  // The earliest message that it holds.
  Stamp posted = Stamp::never();   // The earliest that it has posted since its last report.
  Stamp failed = Stamp::never();   // Its earliest failed event, which may yet be undone.
};

/// What a round of reports comes to.
struct Commitment {
  std::uint64_t round = 0;
  Stamp bound;        // Every earlier event has happened, and will never be undone.
  bool last = false;  // Nothing is left to do, or an event has failed for good.
};

/// Global virtual time, found in rounds for which nobody stops.
///
/// In each round every worker first sees that the round is open, then collects its mail, then
/// reports. A message posted before its sender's previous report has thus been collected, and is in
/// the receiver's report. One posted since is in the sender's. One posted later still is caused by
/// one of those, and so has a later stamp.
class GlobalTime {
 public:
  explicit GlobalTime(unsigned workers) : workers_(workers) {}

  /// From 1. The next opens as soon as every worker has reported.
  [[nodiscard]] std::uint64_t open_round() const { return round_.load(std::memory_order_acquire); }

  /// Once for each worker in each round.
  void report(const TimeReport& report);

  /// Of the last round to have closed.
  [[nodiscard]] Commitment commitment() const;

 private:
  unsigned workers_;
  std::atomic<std::uint64_t> round_ = 1;

  mutable std::mutex mutex_;
  unsigned reports_ = 0;
  Stamp floor_ = Stamp::never();
  Stamp failed_ = Stamp::never();
  Commitment commitment_;
};

}  // namespace simcheck::detail::parallel::optimistic
