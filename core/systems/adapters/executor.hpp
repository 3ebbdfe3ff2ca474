#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include <simcheck/core/systems/adapters/clock.hpp>

namespace simcheck {

/// An event loop for callback-style code, and the base of a model that tests it. Running one
/// callback is a step, and time passes only when none is due. Post the first ones from `start`.
class Executor {
 public:
  using Callback = std::function<void()>;
  using Ticket = std::uint64_t;  // Never 0.

  /// Which of the callbacks that are due may run next: any, as in a pool of threads, or only the
  /// one that was due first, as in a loop on one thread.
  enum class Order : std::uint8_t { any, fifo };

  Executor() = default;
  explicit Executor(Order order) : order_(order) {}

  // Without a name, a callback goes by that of the function in which its lambda was written.

  Ticket post(Callback callback, Word name = {}) {
    return add("run", now_, std::move(callback), name);
  }

  template <class Duration>
  Ticket post_at(std::chrono::time_point<Clock, Duration> time, Callback callback, Word name = {}) {
    const Instant due = {std::chrono::ceil<Clock::duration>(time).time_since_epoch().count()};
    return add("timer", std::max(due, now_), std::move(callback), name);
  }

  /// False if the callback has run, or has been cancelled before.
  bool cancel(Ticket ticket);

  // The model.

  void actions(Actions& enabled) const;
  void apply(const Action& action, Step& step);
  [[nodiscard]] std::optional<Action> calm() const;
  [[nodiscard]] Instant now() const { return now_; }

 private:
  struct Pending {
    Action action;
    Callback callback;
  };

  Ticket add(Word verb, Instant due, Callback callback, Word name);

  Order order_ = Order::any;
  Instant now_;
  Ticket last_ticket_ = 0;
  std::map<std::pair<Instant, Ticket>, Pending> pending_;
  std::map<Ticket, Instant> due_;
};

}  // namespace simcheck
