#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include <simcheck/core/systems/tasks/executor.hpp>

// Starting tasks, and waiting for one, the first or all of several.
namespace simcheck {

/// Thrown by `join` if the task was cancelled.
class Cancelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail::tasks {

template <class Work>
std::shared_ptr<SpawnedTask> make_task(Work work) {
  return std::make_shared<SpawnedTaskOf<ResultOf<Work>>>(as_task(std::move(work)));
}

/// Throws if an ended task was cancelled, or if its result has been taken.
void claim(SpawnedTask& task);

template <class T>
Storable<T> take_result(SpawnedTask& task) {
  claim(task);
  return static_cast<SpawnedTaskOf<T>&>(task).result.take();
}

class Join : public Operation {
 public:
  explicit Join(std::shared_ptr<SpawnedTask> target) : target_(std::move(target)) {}

  bool begin(SpawnedTask& task) override;
  bool attempt(SpawnedTask& task) override;
  bool abandon(SpawnedTask& task) override;
  void notice_end(SpawnedTask& ended) override;
  [[nodiscard]] std::string awaited() const override;
  [[nodiscard]] const SpawnedTask* blocker() const override { return target_.get(); }

 protected:
  [[nodiscard]] SpawnedTask& target() const { return *target_; }

 private:
  std::shared_ptr<SpawnedTask> target_;
  SpawnedTask* joiner_ = nullptr;
};

template <class T>
struct JoinOf final : Join {
  using Join::Join;
  T result() { return static_cast<T>(take_result<T>(target())); }
};

/// Runs branches side by side. Their parent goes on, or is destroyed, only after all have ended, so
/// they may refer to its variables.
class Branches : public Operation {
 public:
  enum class Until : std::uint8_t { all, first };

  Branches(Until until, std::vector<std::shared_ptr<SpawnedTask>> tasks);
  Branches(Branches&&) = default;
  ~Branches() override;

  bool begin(SpawnedTask& task) override;
  bool attempt(SpawnedTask& task) override;
  bool abandon(SpawnedTask& task) override;
  void notice_end(SpawnedTask& ended) override;
  [[nodiscard]] std::string awaited() const override;
  [[nodiscard]] const SpawnedTask* blocker() const override;

  [[nodiscard]] std::size_t size() const { return tasks_.size(); }
  SpawnedTask& operator[](std::size_t index) const { return *tasks_[index]; }

  /// The branch that ended the wait for the others, if one did. Throws what that branch threw.
  [[nodiscard]] std::optional<std::size_t> decider() const;

 private:
  void cancel_all() const;

  Until until_;
  std::vector<std::shared_ptr<SpawnedTask>> tasks_;
  std::size_t living_ = 0;
  SpawnedTask* parent_ = nullptr;
  SpawnedTask* decider_ = nullptr;
};

/// `Collect` makes the result out of the ended branches.
template <class Collect>
class BranchesOf final : public Branches {
 public:
  BranchesOf(Until until, std::vector<std::shared_ptr<SpawnedTask>> tasks)
      : Branches(until, std::move(tasks)) {}

  auto result() { return Collect::from(*this, decider().value_or(0)); }
};

template <class... T>
struct AllAsTuple {
  static auto from(const Branches& branches, std::size_t /*decider*/) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return std::tuple<Storable<T>...>(take_result<T>(branches[Index])...);
    }(std::index_sequence_for<T...>());
  }
};

template <class T>
struct AllAsVector {
  static auto from(const Branches& branches, std::size_t /*decider*/) {
    if constexpr (!std::is_void_v<T>) {
      std::vector<T> results;
      results.reserve(branches.size());
      for (std::size_t i = 0; i < branches.size(); ++i) {
        results.push_back(take_result<T>(branches[i]));
      }
      return results;
    }
  }
};

template <class... T>
struct FirstAsVariant {
  using Variant = std::variant<Storable<T>...>;

  template <std::size_t Index = 0>
  static Variant from(const Branches& branches, std::size_t first) {
    if constexpr (Index + 1 < sizeof...(T)) {
      if (Index != first) return from<Index + 1>(branches, first);
    }
    using Result = std::tuple_element_t<Index, std::tuple<T...>>;
    return Variant(std::in_place_index<Index>, take_result<Result>(branches[Index]));
  }
};

template <class T>
struct FirstWithIndex {
  static std::pair<std::size_t, Storable<T>> from(const Branches& branches, std::size_t first) {
    return {first, take_result<T>(branches[first])};
  }
};

template <class Work>
std::vector<std::shared_ptr<SpawnedTask>> make_tasks(std::vector<Work> works) {
  std::vector<std::shared_ptr<SpawnedTask>> tasks;
  tasks.reserve(works.size());
  for (Work& work : works) tasks.push_back(make_task(std::move(work)));
  return tasks;
}

/// Throws std::logic_error for the task of an empty handle.
std::shared_ptr<SpawnedTask> require_task(const std::shared_ptr<SpawnedTask>& task);

}  // namespace detail::tasks

/// A spawned task. Dropping the handle lets the task run on, but an exception from it is then a
/// failure, since no one can catch it.
template <class T = void>
class TaskHandle {
 public:
  TaskHandle() = default;
  explicit TaskHandle(std::shared_ptr<detail::tasks::SpawnedTask> task) : task_(std::move(task)) {}
  TaskHandle(TaskHandle&&) noexcept = default;
  TaskHandle& operator=(TaskHandle other) noexcept {
    task_.swap(other.task_);
    return *this;
  }
  ~TaskHandle() {
    if (task_) detach(*task_);
  }

  /// Waits for the task's result or exception, or throws Cancelled. Only one task may join it.
  [[nodiscard]] detail::tasks::JoinOf<T> join() const {
    return detail::tasks::JoinOf<T>(require_task(task_));
  }

  /// The task's next step will destroy its frames, where they stand, and so run their destructors.
  void cancel() const { detail::tasks::cancel(*require_task(task_)); }

  [[nodiscard]] bool done() const {
    detail::tasks::note_read(require_task(task_)->end_object());
    return !task_->living();
  }

 private:
  std::shared_ptr<detail::tasks::SpawnedTask> task_;
};

/// Starts a task, which first runs in a later step. Records know it by its name.
/// Throws std::logic_error outside a run.
template <detail::tasks::Simulated Work>
TaskHandle<detail::tasks::ResultOf<Work>> spawn(Word name, Work work) {
  const auto task = detail::tasks::make_task(std::move(work));
  detail::tasks::Executor::current("spawn()").launch(task, name);
  return TaskHandle<detail::tasks::ResultOf<Work>>(task);
}

/// Runs tasks or operations side by side, and gives a tuple of their results. If one throws, the
/// rest are cancelled and the exception reaches the awaiter.
template <detail::tasks::Simulated... Work>
[[nodiscard]] auto when_all(Work... works) {
  using namespace detail::tasks;
  return BranchesOf<AllAsTuple<ResultOf<Work>...>>(Branches::Until::all,
                                                   {make_task(std::move(works))...});
}

/// The same for any number of one type. Gives a vector, unless they have no results.
template <detail::tasks::Simulated Work>
[[nodiscard]] auto when_all(std::vector<Work> works) {
  using namespace detail::tasks;
  return BranchesOf<AllAsVector<ResultOf<Work>>>(Branches::Until::all,
                                                 make_tasks(std::move(works)));
}

/// Runs tasks or operations side by side until one ends, and cancels the rest in that very step.
/// Gives a variant whose index says which it was.
template <detail::tasks::Simulated... Work>
  requires(sizeof...(Work) > 0)
[[nodiscard]] auto when_any(Work... works) {
  using namespace detail::tasks;
  return BranchesOf<FirstAsVariant<ResultOf<Work>...>>(Branches::Until::first,
                                                       {make_task(std::move(works))...});
}

/// The same for one or more of one type. Gives a pair of the index and the result.
template <detail::tasks::Simulated Work>
[[nodiscard]] auto when_any(std::vector<Work> works) {
  using namespace detail::tasks;
  return BranchesOf<FirstWithIndex<ResultOf<Work>>>(Branches::Until::first,
                                                    make_tasks(std::move(works)));
}

}  // namespace simcheck
