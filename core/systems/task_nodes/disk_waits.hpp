#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include <simcheck/core/systems/cluster/disk_request.hpp>
#include <simcheck/core/systems/tasks/spawned_task.hpp>

namespace simcheck::detail::task_nodes {

/// The disk requests that a node has in flight, and the tasks that wait for them. A request goes on
/// when its task is cancelled or times out, and its completion is then passed over.
class DiskWaits {
 public:
  /// Awaits one request. `Submit` is called with the request's name.
  template <class Submit>
  class Wait;

  /// Gives the task that waits for this completion, or null.
  tasks::SpawnedTask* complete(Word name, const DiskCompletion& completion) {
    const auto found = waiters_.extract(name.key());
    Waiter* const waiter = found ? found.mapped() : nullptr;
    if (waiter == nullptr) return nullptr;
    waiter->completion = completion;
    return waiter->task;
  }

 private:
  struct Waiter {
    tasks::SpawnedTask* task = nullptr;
    std::optional<DiskCompletion> completion;
  };

  /// Records call a request `main:disk`, or `main:disk2` while an abandoned one has that name.
  Word add(Waiter& waiter) {
    const Word stem = Word::intern(waiter.task->name.text() + ":disk");
    Word name = stem;
    for (std::uint64_t number = 2; waiters_.contains(name.key()); ++number) name = {stem, number};
    waiters_.emplace(name.key(), &waiter);
    return name;
  }

  std::unordered_map<std::uint64_t, Waiter*> waiters_;  // By the key of the request's name.
};

template <class Submit>
class DiskWaits::Wait final : public tasks::Operation {
 public:
  Wait(DiskWaits& waits, Submit submit) : waits_(&waits), submit_(std::move(submit)) {}
  Wait(Wait&&) noexcept = default;  // Only before it is awaited.
  ~Wait() override {
    if (waiter_.task != nullptr && !waiter_.completion) waits_->waiters_[name_.key()] = nullptr;
  }

  bool begin(tasks::SpawnedTask& task) override {
    waiter_.task = &task;
    name_ = waits_->add(waiter_);
    submit_(name_);
    return false;
  }

  bool attempt(tasks::SpawnedTask& /*task*/) override { return waiter_.completion.has_value(); }
  DiskCompletion result() { return *waiter_.completion; }
  [[nodiscard]] std::string awaited() const override { return "the disk"; }

 private:
  DiskWaits* waits_;
  Submit submit_;
  Waiter waiter_;
  Word name_;
};

}  // namespace simcheck::detail::task_nodes
