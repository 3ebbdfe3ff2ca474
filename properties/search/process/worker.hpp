#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/properties/search/process/fork_server.hpp>
#include <simcheck/properties/search/process/message.hpp>
#include <simcheck/properties/search/process/watchdog.hpp>
#include <simcheck/properties/search/process/worker_side.hpp>

// Running the user's code in another process, so that its crash or hang is a failure like any
// other.
//
// A `ForkServer` is a copy of the program from before the search began, and forks each worker. The
// search holds a `Worker` and sends it tasks. A task is a struct with a field list, a type `Reply`
// and a member `Reply perform(WorkerSide&) const`, which runs in the worker.
//
// The two processes are joined by a `Link`. Tasks and replies go through its socket. All that must
// survive the worker goes through its shared memory: the heartbeat, which the `Watchdog` follows,
// the run's first failure, the `Journal` of steps, and what the worker printed. When a worker dies,
// `diagnose` names the cause from those.
namespace simcheck::detail::process {

/// A search's handle on one worker.
class Worker {
 public:
  explicit Worker(ForkServer& server);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  template <class Task>
  void send(const Task& task, Timeout timeout) {
    const Performer perform = [](std::string_view bytes, WorkerSide& worker) {
      return encode<typename Task::Reply>(decode<Task>(bytes).perform(worker));
    };
    send_bytes(perform, encode(task), timeout);
  }

  /// Waits for the reply to the last task, and gives nothing if the worker died or hung instead.
  /// It throws what the task threw, and also if the worker died of a fault in simcheck itself.
  template <class Task>
  std::optional<typename Task::Reply> receive() {
    const std::optional<std::string> bytes = receive_bytes();
    if (!bytes) return std::nullopt;
    return decode<typename Task::Reply>(*bytes);
  }

  // The same without the types.
  void send_bytes(Performer perform, std::string_view task, Timeout timeout);
  std::optional<std::string> receive_bytes(
      const std::function<void(const std::string&)>& on_progress = {});

  /// Waits a moment, and returns one that has something to say or has died, or else null.
  static Worker* await_any(const std::vector<Worker*>& workers);

  /// Asks the task to end early, with a reply.
  void ask_to_stop() const { page().stop = true; }

  /// The last task's timeout, with what has been learnt since.
  [[nodiscard]] const Timeout& timeout() const { return watchdog_.timeout(); }

  [[nodiscard]] SharedPage& page() const { return child_.link.page(); }

  // These are for a worker that has died.

  /// The first failure of its last run, which may be the death itself.
  [[nodiscard]] const model::Failure& cause_of_death() const { return cause_of_death_.value(); }
  [[nodiscard]] bool has_hung() const { return hung_thread_.has_value(); }
  [[nodiscard]] unsigned dead_thread() const { return hung_thread_.value_or(page().crash.thread); }
  /// The steps in its journal, failing by that cause.
  [[nodiscard]] run::Outcome remains() const;

 private:
  void reap();

  ForkServer* server_;
  ForkServer::Child child_;
  Watchdog watchdog_;
  bool reaped_ = false;
  std::optional<unsigned> hung_thread_;
  std::optional<model::Failure> cause_of_death_;
};

}  // namespace simcheck::detail::process
