#pragma once

#include <optional>
#include <string>

#include <simcheck/core/systems/tasks/executor.hpp>

// Giving way to other tasks, sleeping, and timeouts.
namespace simcheck {
namespace detail::tasks {

class Yield final : public Operation {
 public:
  void result() const {}
  [[nodiscard]] std::string awaited() const override { return "its turn"; }
};

/// A frame holds both what it awaits and the awaiter made of that. This keeps the first small.
struct Nap : Awaitable {
  explicit Nap(Ticks length) : duration(length) {}
  Ticks duration;
};

class Sleep final : public Operation {
 public:
  explicit Sleep(Nap nap) : duration_(nap.duration) {}

  bool begin(SpawnedTask& task) override {
    if (duration_ > 0) timer_.set(task, duration_);
    return duration_ <= 0;
  }

  void result() const {}
  [[nodiscard]] bool endless() const override { return duration_ > 0 && !timer_.is_set(); }

  [[nodiscard]] std::string awaited() const override {
    return endless() ? "the end of time" : fmt::format("{} ticks", duration_);
  }

 private:
  Ticks duration_;
  Timer timer_;
};

template <>
struct Awaited<Nap> {
  using Type = Sleep;
};

/// The work runs on the awaiter's own task. If the timer expires, the executor destroys the work's
/// frames and resumes the awaiter.
template <class T>
class Timeout : public Awaitable {
 public:
  Timeout(Ticks limit, Task<T> work) : limit_(limit), work_(std::move(work)) {}

  void suspend(Frame& frame) {
    work_.suspend(frame);
    timer_.set(*frame.task, limit_, frame.depth);
  }

  auto result() {
    timer_.clear();
    if constexpr (std::is_void_v<T>) {
      if (!timer_.expired()) work_.result();
      return !timer_.expired();
    } else {
      return timer_.expired() ? std::optional<T>()
                              : std::optional<T>(std::in_place, work_.result());
    }
  }

 private:
  Ticks limit_;
  Call<T> work_;
  Timer timer_;
};

}  // namespace detail::tasks

/// Ends this step, so that any ready task may take the next.
[[nodiscard]] inline detail::tasks::Yield yield() { return {}; }

/// Waits on virtual time. A duration of 0 or less yields; one that overflows the clock never ends.
[[nodiscard]] inline detail::tasks::Nap sleep_for(Ticks duration) {
  return detail::tasks::Nap(duration);
}

/// The virtual time. Throws std::logic_error outside a run.
inline Instant now() { return detail::tasks::Executor::current("now()").read_clock(); }

/// Awaits a task or an operation, and cancels it if `limit` passes first. Gives its result as an
/// optional, or for work without a result, whether it finished.
template <detail::tasks::Simulated Work>
[[nodiscard]] auto timeout(Ticks limit, Work work) {
  using Result = detail::tasks::ResultOf<Work>;
  return detail::tasks::Timeout<Result>(limit, detail::tasks::as_task(std::move(work)));
}

}  // namespace simcheck
