#pragma once

#include <optional>
#include <stdexcept>

#include <simcheck/core/systems/parallel/event.hpp>
#include <simcheck/core/systems/parallel/shared.hpp>

namespace simcheck {

/// How a phase of a process ends.
class Wait {
 public:
  /// Signals that come meanwhile are kept, in order, for later waits.
  static Wait delay(Ticks ticks) { return {false, ticks}; }
  static Wait signal() { return {true, std::nullopt}; }
  static Wait signal(Ticks timeout) { return {true, timeout}; }
  /// Goes on at once, within the same event.
  static Wait none() { return {false, std::nullopt}; }

  /// Goes on with this phase, counted from 0, and not with the next.
  [[nodiscard]] Wait then(std::size_t phase) const {
    Wait wait = *this;
    wait.next_ = phase;
    return wait;
  }

 private:
  template <class>
  friend class Process;

  Wait(bool for_signal, std::optional<Ticks> ticks) : for_signal_(for_signal), ticks_(ticks) {}

  bool for_signal_;
  std::optional<Ticks> ticks_;
  std::optional<std::size_t> next_;
};

/// Lets an actor be written as a sequence of phases. It is a field of the actor's state: unlike a
/// coroutine's frame, it can be copied and so rolled back.
template <class Signal>
class Process {
 public:
  /// Call it with every event of the actor. A phase is `Wait phase(const Signal*)`, and is given
  /// the signal that ended the wait before it, or null. The actor's first event starts the first
  /// phase, which also follows the last.
  template <class U, class... Phases>
  void run(Event<U>& event, const Phases&... phases) {
    if (!event.is_wakeup()) inbox_.push_back(event.signal());
    if (!ends_wait(event)) return;
    for (bool waiting = false; !waiting;) {
      const std::optional<Signal> signal = take_signal();
      const Wait wait = call(signal ? &*signal : nullptr, phases...);
      if (event.effects_->retired) return;

      started_ = true;
      phase_ = wait.next_.value_or((phase_ + 1) % sizeof...(Phases));
      wants_signal_ = wait.for_signal_;
      alarm_.reset();
      waiting = wants_signal_ ? inbox_.empty() : wait.ticks_.has_value();
      if (waiting && wait.ticks_) {
        alarm_ = event.progress_->sent;
        event.wake(event.self(), *wait.ticks_);
      }
    }
  }

  SIMCHECK_FIELDS(started_, phase_, wants_signal_, alarm_, inbox_, taken_)

 private:
  /// The alarm of a wait that a signal ended still rings, and is ignored.
  template <class U>
  [[nodiscard]] bool ends_wait(const Event<U>& event) const {
    if (!event.is_wakeup()) return wants_signal_;
    return !started_ || (event.sender() == event.self() && alarm_ == event.message_->stamp.counter);
  }

  std::optional<Signal> take_signal() {
    if (!wants_signal_ || inbox_.empty()) return std::nullopt;
    std::optional<Signal> signal(inbox_[taken_++]);
    if (2 * taken_ >= inbox_.size()) {
      SharedVector<Signal> rest;
      for (; taken_ < inbox_.size(); ++taken_) rest.push_back(inbox_[taken_]);
      inbox_ = std::move(rest);
      taken_ = 0;
    }
    return signal;
  }

  template <class... Phases>
  Wait call(const Signal* signal, const Phases&... phases) const {
    std::optional<Wait> wait;
    std::size_t number = 0;
    ((number++ == phase_ ? void(wait = phases(signal)) : void()), ...);
    if (!wait) throw std::out_of_range(fmt::format("the process has no phase {}", phase_));
    return *wait;
  }

  bool started_ = false;
  std::size_t phase_ = 0;
  bool wants_signal_ = true;
  std::optional<std::uint64_t> alarm_;  // The counter of the wake-up that ends this wait.
  SharedVector<Signal> inbox_;
  std::size_t taken_ = 0;  // From the front of the inbox.
};

}  // namespace simcheck
