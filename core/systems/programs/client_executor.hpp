#pragma once

#include <deque>
#include <map>
#include <vector>

#include <simcheck/core/systems/linux/net/network.hpp>
#include <simcheck/core/systems/programs/client.hpp>
#include <simcheck/core/systems/programs/os/journal.hpp>
#include <simcheck/core/systems/tasks/spawn.hpp>

namespace simcheck::detail::programs {

/// Runs the coroutines of all client tasks, in the order in which they become ready. A tick of
/// theirs is a millisecond.
class ClientExecutor final : public tasks::Executor {
 public:
  /// The clients are the last `count` hosts of the network.
  ClientExecutor(net::Network& network, os::Journal& journal, std::uint32_t count);
  ~ClientExecutor() override;

  [[nodiscard]] std::size_t size() const { return clients_.size(); }
  [[nodiscard]] const Client& client(std::size_t index) const { return clients_[index]; }
  [[nodiscard]] bool is_busy(std::size_t index) const { return busy_[index] != 0; }
  [[nodiscard]] bool is_idle() const;
  /// What each task waits for, a line each.
  [[nodiscard]] std::string describe_tasks() const;

  void begin(std::size_t index, const std::function<Task<>(Client&)>& work);
  /// Runs tasks until all of them wait.
  void run_all();
  [[nodiscard]] net::Nanoseconds next_wake() const;

  /// The tasks that wait for something to happen to a socket.
  std::vector<tasks::SpawnedTask*> watchers;

 private:
  bool arm(tasks::Timer& timer, Ticks delay) override;
  void disarm(tasks::Timer& timer) override;
  Instant read_clock() override { return {network_->now() / net::millisecond}; }
  [[nodiscard]] Word lane_of(const tasks::SpawnedTask& task) const override;

  net::Network* network_;
  os::Journal* journal_;
  std::deque<Client> clients_;
  std::vector<char> busy_;  // By client.
  std::multimap<net::Nanoseconds, tasks::Timer*> timers_;
};

}  // namespace simcheck::detail::programs
