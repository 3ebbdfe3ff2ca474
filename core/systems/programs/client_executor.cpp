#include <fmt/format.h>

#include <algorithm>

#include <simcheck/core/systems/programs/client_executor.hpp>
#include <simcheck/core/systems/tasks/findings.hpp>

namespace simcheck::detail::programs {
namespace {

/// Nobody joins an operation, so this flag says when it has ended.
Task<> perform(Task<> work, char& busy) {
  co_await tasks::Unlisted<Task<>>(std::move(work));
  busy = 0;
}

}  // namespace

ClientExecutor::ClientExecutor(net::Network& network, os::Journal& journal, std::uint32_t count)
    : network_(&network), journal_(&journal), busy_(count) {
  keep_quiet();
  for (std::uint32_t index = 0; index < count; ++index) {
    clients_.push_back({*this, network.stack(network.hosts() - count + index), index});
  }
}

ClientExecutor::~ClientExecutor() {
  // Without power, the connections that are now destroyed tell nobody.
  for (const Client& client : clients_) client.stack_->lose_power();
  destroy_tasks();
}

bool ClientExecutor::is_idle() const { return std::ranges::count(busy_, 1) == 0; }

std::string ClientExecutor::describe_tasks() const {
  std::string text;
  for (const tasks::SpawnedTask& task : living()) {
    if (task.operation == nullptr) continue;
    text += fmt::format("\nthe task {} waits for {}{}", task.name.text(), task.operation->awaited(),
                        tasks::place_of(task));
  }
  return text;
}

void ClientExecutor::begin(std::size_t index, const std::function<Task<>(Client&)>& work) {
  const Scope scope(*this);
  busy_[index] = 1;
  spawn(clients_[index].node(), perform(work(clients_[index]), busy_[index]));
}

void ClientExecutor::run_all() {
  // A task that only ever yields would keep the others from running, and the clock from moving.
  constexpr int most_turns = 1'000'000;
  const Scope scope(*this);
  while (!timers_.empty() && timers_.begin()->first <= network_->now()) {
    timers_.extract(timers_.begin()).mapped()->expire();
  }
  for (const Client& client : clients_) {
    if (!std::exchange(client.stack_->changed, false)) continue;
    for (tasks::SpawnedTask* task : std::exchange(watchers, {})) wake(*task);
  }
  Step& step = Step::current();
  for (int turns = 0; !ready().empty() && !step.failed(); ++turns) {
    tasks::SpawnedTask& task = longest_ready();
    const Word lane = lane_of(task);
    step.always(tasks::endless_property, turns < most_turns, "the task {} never waits{}",
                lane.text(), turns < most_turns ? "" : tasks::place_of(task));
    run(task);
    journal_->claim_events(lane);
  }
}

net::Nanoseconds ClientExecutor::next_wake() const {
  const auto has_news = [](const Client& client) { return client.stack_->changed; };
  if (!ready().empty() || std::ranges::any_of(clients_, has_news)) return network_->now();
  return timers_.empty() ? sys::forever : timers_.begin()->first;
}

bool ClientExecutor::arm(tasks::Timer& timer, Ticks delay) {
  if (delay >= (sys::forever - network_->now()) / net::millisecond) return false;
  timers_.emplace(network_->now() + (std::max<Ticks>(delay, 0) * net::millisecond), &timer);
  return true;
}

void ClientExecutor::disarm(tasks::Timer& timer) {
  std::erase_if(timers_, [&timer](const auto& entry) { return entry.second == &timer; });
}

/// A client's operations are the tasks `n4`, `n4.2` and so on, and share its line in a trace.
Word ClientExecutor::lane_of(const tasks::SpawnedTask& task) const {
  const std::string name = task.name.text();
  return Word::intern(name.substr(0, name.find_first_of("./")));
}

}  // namespace simcheck::detail::programs
