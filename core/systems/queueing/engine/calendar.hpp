#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include <simcheck/core/kernel/base/event_queue.hpp>
#include <simcheck/core/systems/queueing/network/law.hpp>

namespace simcheck::queueing::detail::engine {

struct Job;
struct Timer;

/// Events at the same instant take place in this order.
enum class EventKind : std::uint8_t {
  complete,
  move,  // In a slotted run, a job goes on only after every completion at the boundary.
  switchover,
  setup,
  switch_off,
  retry,
  renege,
  arrive,
  fire,
  breakdown,
};

/// Anything in a simulation that sets timers or has to react to a change.
class Part {
 public:
  Part() = default;
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  virtual ~Part() = default;

  virtual void on_timer(Timer& /*timer*/) {}

  /// Runs after `Simulation::touch`, once every job that the event set moving has come to rest.
  virtual void settle() {}

  bool touched = false;
};

/// It must not move while it is set.
struct Timer {
  static constexpr std::uint32_t unset = ~std::uint32_t{0};

  [[nodiscard]] bool is_set() const { return position != unset; }

  Part* owner = nullptr;
  EventKind kind = EventKind::complete;
  std::uint16_t node = 0;
  std::uint32_t position = unset;
  Job* job = nullptr;  // That it concerns, if any.
};

/// The timers that are set, in order of time, kind and ticket.
class Calendar {
 public:
  /// With a positive `slot`, times are kept on its multiples, so that rounding breaks no tie.
  explicit Calendar(double slot) : slot_(slot) {}

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] double next_time() const { return empty() ? never : entries_.top().time; }
  [[nodiscard]] Timer& next() const { return *entries_.top().timer; }

  /// Sets or moves a timer. A time of `never` cancels it.
  void set(Timer& timer, double time, std::uint64_t ticket) {
    if (time == never) {
      cancel(timer);
      return;
    }
    if (slot_ > 0) time = std::round(time / slot_) * slot_;
    const Entry entry{time, (static_cast<std::uint64_t>(timer.kind) << 60) | ticket, &timer};
    if (!timer.is_set()) {
      entries_.push(entry, Placed{});
    } else if (entries_[timer.position] != entry) {
      entries_.replace(timer.position, entry, Placed{});
    }
  }

  void cancel(Timer& timer) {
    if (timer.is_set()) remove(timer);
  }

 private:
  // Most timers that are cancelled are not set, so this is kept out of that path.
  [[gnu::noinline]] void remove(Timer& timer) {
    entries_.remove(timer.position, Placed{});
    timer.position = Timer::unset;
  }

  struct Entry {
    double time;
    std::uint64_t order;
    Timer* timer;

    bool operator==(const Entry&) const = default;
    bool operator<(const Entry& other) const {
      return time != other.time ? time < other.time : order < other.order;
    }
  };

  struct Placed {
    void operator()(const Entry& entry, std::size_t position) const {
      entry.timer->position = static_cast<std::uint32_t>(position);
    }
  };

  double slot_;
  simcheck::detail::base::EventQueue<Entry> entries_;
};

}  // namespace simcheck::queueing::detail::engine
