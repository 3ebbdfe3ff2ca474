#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <vector>

#include <simcheck/properties/search/process/link.hpp>
#include <simcheck/properties/search/process/stopwatch.hpp>

namespace simcheck::detail::process {

/// How long one step may take before it counts as a hang.
struct Timeout {
  double seconds = 10;

  /// Once a hang is known, waiting in full for each further one would make shrinking take hours. A
  /// hurried watchdog waits only a few times as long as the slowest step that has ended. What it
  /// calls a hang must be confirmed in full before it is reported.
  bool hurried = false;
  double slowest_step = 0;

  SIMCHECK_FIELDS(seconds, hurried, slowest_step)
};

/// Tells from a worker's heartbeats whether the model hangs. It must be asked every few moments.
/// Time in simcheck's own code never counts.
class Watchdog {
 public:
  Watchdog(pid_t worker, const SharedPage& page) : worker_(worker), page_(&page) {}

  /// A task begins.
  void start(Timeout timeout);

  /// The thread on which a step has outlasted the timeout, if any.
  std::optional<unsigned> look();

  /// As it was given, with the slowest step that has been seen to end since.
  [[nodiscard]] const Timeout& timeout() const { return timeout_; }

 private:
  /// One thread, since its heartbeat last changed.
  struct Stillness {
    std::optional<std::uint64_t> beats;
    double seconds = 0;
    double processor_seconds_before = 0;
  };

  [[nodiscard]] bool is_too_long(const Stillness& stillness) const;
  [[nodiscard]] double processor_seconds() const;

  pid_t worker_;
  const SharedPage* page_;
  Timeout timeout_;
  Stopwatch since_last_look_;
  std::vector<Stillness> threads_;
};

}  // namespace simcheck::detail::process
