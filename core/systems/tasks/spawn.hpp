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
std::shared_ptr<Fiber> make_fiber(Work work) {
  return std::make_shared<FiberOf<ResultOf<Work>>>(as_task(std::move(work)));
}

/// Throws if an ended fiber was cancelled, or if its result has been taken.
void claim(Fiber& fiber);

template <class T>
Storable<T> take_result(Fiber& fiber) {
  claim(fiber);
  return static_cast<FiberOf<T>&>(fiber).result.take();
}

class Join : public Operation {
 public:
  explicit Join(std::shared_ptr<Fiber> target) : target_(std::move(target)) {}

  bool begin(Fiber& fiber) override;
  bool attempt(Fiber& fiber) override;
  bool abandon(Fiber& fiber) override;
  void notice_end(Fiber& ended) override;
  [[nodiscard]] std::string awaited() const override;
  [[nodiscard]] const Fiber* blocker() const override { return target_.get(); }

 protected:
  [[nodiscard]] Fiber& target() const { return *target_; }

 private:
  std::shared_ptr<Fiber> target_;
  Fiber* joiner_ = nullptr;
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

  Branches(Until until, std::vector<std::shared_ptr<Fiber>> fibers);
  Branches(Branches&&) = default;
  ~Branches() override;

  bool begin(Fiber& fiber) override;
  bool attempt(Fiber& fiber) override;
  bool abandon(Fiber& fiber) override;
  void notice_end(Fiber& ended) override;
  [[nodiscard]] std::string awaited() const override;
  [[nodiscard]] const Fiber* blocker() const override;

  [[nodiscard]] std::size_t size() const { return fibers_.size(); }
  Fiber& operator[](std::size_t index) const { return *fibers_[index]; }

  /// The branch that ended the wait for the others, if one did. Throws what that branch threw.
  [[nodiscard]] std::optional<std::size_t> decider() const;

 private:
  void cancel_all() const;

  Until until_;
  std::vector<std::shared_ptr<Fiber>> fibers_;
  std::size_t living_ = 0;
  Fiber* parent_ = nullptr;
  Fiber* decider_ = nullptr;
};

/// `Collect` makes the result out of the ended branches.
template <class Collect>
class BranchesOf final : public Branches {
 public:
  BranchesOf(Until until, std::vector<std::shared_ptr<Fiber>> fibers)
      : Branches(until, std::move(fibers)) {}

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
std::vector<std::shared_ptr<Fiber>> make_fibers(std::vector<Work> works) {
  std::vector<std::shared_ptr<Fiber>> fibers;
  fibers.reserve(works.size());
  for (Work& work : works) fibers.push_back(make_fiber(std::move(work)));
  return fibers;
}

/// Throws std::logic_error for the fiber of an empty handle.
std::shared_ptr<Fiber> require_fiber(const std::shared_ptr<Fiber>& fiber);

}  // namespace detail::tasks

/// A spawned task. Dropping the handle lets the task run on, but an exception from it is then a
/// failure, since no one can catch it.
template <class T = void>
class TaskHandle {
 public:
  TaskHandle() = default;
  explicit TaskHandle(std::shared_ptr<detail::tasks::Fiber> fiber) : fiber_(std::move(fiber)) {}
  TaskHandle(TaskHandle&&) noexcept = default;
  TaskHandle& operator=(TaskHandle other) noexcept {
    fiber_.swap(other.fiber_);
    return *this;
  }
  ~TaskHandle() {
    if (fiber_) detach(*fiber_);
  }

  /// Waits for the task's result or exception, or throws Cancelled. Only one task may join it.
  [[nodiscard]] detail::tasks::JoinOf<T> join() const {
    return detail::tasks::JoinOf<T>(require_fiber(fiber_));
  }

  /// The task's next step will destroy its frames, where they stand, and so run their destructors.
  void cancel() const { detail::tasks::cancel(*require_fiber(fiber_)); }

  [[nodiscard]] bool done() const {
    detail::tasks::note_read(require_fiber(fiber_)->end_object());
    return !fiber_->living();
  }

 private:
  std::shared_ptr<detail::tasks::Fiber> fiber_;
};

/// Starts a task, which first runs in a later step. Records know it by its name.
/// Throws std::logic_error outside a run.
template <detail::tasks::Simulated Work>
TaskHandle<detail::tasks::ResultOf<Work>> spawn(Word name, Work work) {
  const auto fiber = detail::tasks::make_fiber(std::move(work));
  detail::tasks::Executor::current("spawn()").launch(fiber, name);
  return TaskHandle<detail::tasks::ResultOf<Work>>(fiber);
}

/// Runs tasks or operations side by side, and gives a tuple of their results. If one throws, the
/// rest are cancelled and the exception reaches the awaiter.
template <detail::tasks::Simulated... Work>
[[nodiscard]] auto when_all(Work... works) {
  using namespace detail::tasks;
  return BranchesOf<AllAsTuple<ResultOf<Work>...>>(Branches::Until::all,
                                                   {make_fiber(std::move(works))...});
}

/// The same for any number of one type. Gives a vector, unless they have no results.
template <detail::tasks::Simulated Work>
[[nodiscard]] auto when_all(std::vector<Work> works) {
  using namespace detail::tasks;
  return BranchesOf<AllAsVector<ResultOf<Work>>>(Branches::Until::all,
                                                 make_fibers(std::move(works)));
}

/// Runs tasks or operations side by side until one ends, and cancels the rest in that very step.
/// Gives a variant whose index says which it was.
template <detail::tasks::Simulated... Work>
  requires(sizeof...(Work) > 0)
[[nodiscard]] auto when_any(Work... works) {
  using namespace detail::tasks;
  return BranchesOf<FirstAsVariant<ResultOf<Work>...>>(Branches::Until::first,
                                                       {make_fiber(std::move(works))...});
}

/// The same for one or more of one type. Gives a pair of the index and the result.
template <detail::tasks::Simulated Work>
[[nodiscard]] auto when_any(std::vector<Work> works) {
  using namespace detail::tasks;
  return BranchesOf<FirstWithIndex<ResultOf<Work>>>(Branches::Until::first,
                                                    make_fibers(std::move(works)));
}

}  // namespace simcheck
