#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

#include <simcheck/properties/search/process/link.hpp>

namespace simcheck::detail::process {

/// Forks a process that cannot outlive this one, even in an endless loop. Returns as `fork` does.
pid_t fork_dependant();

/// Returns the status of a child as `waitpid` gives it.
int kill_and_wait(pid_t process);

/// Where a worker's standard output and error go. Only what is captured helps to name a crash.
enum class WorkerOutput : std::uint8_t { captured, shown };

/// A copy of this process as it is now, from which workers are forked. Start it before any thread
/// or MPI_Init: every worker then begins in the same state, whatever the program does afterwards.
class ForkServer {
 public:
  struct Child {
    pid_t id;
    Link link;
  };

  explicit ForkServer(WorkerOutput output = WorkerOutput::captured);
  ForkServer(const ForkServer&) = delete;
  ForkServer& operator=(const ForkServer&) = delete;
  ~ForkServer();

  Child spawn();

  /// Kills a worker if it still lives, and returns its status as `waitpid` gives it.
  int reap(pid_t worker);

 private:
  [[nodiscard]] int await_answer() const;

  pid_t server_ = 0;
  std::optional<Channel> control_;
};

}  // namespace simcheck::detail::process
