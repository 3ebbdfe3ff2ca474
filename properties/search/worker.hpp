#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/properties/search/fork_server.hpp>
#include <simcheck/properties/search/requests.hpp>
#include <simcheck/properties/search/stopwatch.hpp>

namespace simcheck::detail::search {

/// How long one step may take before it counts as a hang.
struct Patience {
  double seconds = 10;

  /// Once a hang is known, each further one would waste the whole wait. A hurried watchdog cuts
  /// that short, but goes by processor time, so that a busy machine does not fool it.
  bool hurried = false;
};

/// A search's handle on one forked process, in which the user's code runs.
class Worker {
 public:
  explicit Worker(ForkServer& server);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  void send(const Request& request, Patience patience);

  /// Waits for the reply to the last request; nothing if the worker died or hung instead. Throws
  /// what the worker's own code threw, such as a UsageError.
  template <class Task>
  std::optional<typename Task::Reply> receive() {
    const std::optional<Value> value = receive_value();
    if (!value) return std::nullopt;
    typename Task::Reply reply;
    from_value(*value, reply);
    return reply;
  }

  /// Waits a moment, and returns one for which `receive` will not wait, or null.
  static Worker* await_any(const std::vector<Worker*>& workers);

  /// Ends a batch or a shrink early, with a reply.
  void ask_to_stop() const { child_.link.vitals().stop = true; }

  // Of a worker that has died.

  [[nodiscard]] const model::Failure& cause_of_death() const { return cause_of_death_.value(); }
  [[nodiscard]] std::uint64_t last_run() const { return child_.link.vitals().run; }
  /// What the journal holds, failing by the cause of death.
  [[nodiscard]] run::Outcome remains() const;

 private:
  std::optional<Value> receive_value();
  bool hangs();
  [[nodiscard]] double processor_seconds() const;

  ForkServer* server_;
  ForkServer::Child child_;
  std::optional<model::Failure> cause_of_death_;

  // The watchdog.
  Patience patience_;
  Stopwatch since_last_look_;
  std::uint64_t last_pulse_ = 0;
  double still_seconds_ = 0;
  double processor_seconds_at_pulse_ = 0;
  bool hung_ = false;
};

}  // namespace simcheck::detail::search
