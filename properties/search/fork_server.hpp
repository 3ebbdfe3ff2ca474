#pragma once

#include <sys/types.h>

#include <optional>

#include <simcheck/properties/search/link.hpp>

namespace simcheck::detail::search {

/// A copy of this process as it is now, from which workers are forked. Start it before any thread
/// or MPI_Init: every worker then begins in the same state, whatever the program does afterwards.
class ForkServer {
 public:
  struct Child {
    pid_t id;
    Link link;
  };

  ForkServer();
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

}  // namespace simcheck::detail::search
