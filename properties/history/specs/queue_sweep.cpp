#include <deque>
#include <map>
#include <unordered_map>

#include <simcheck/properties/history/specs/sweeps.hpp>

namespace simcheck::detail::history {
namespace {

/// Leaves the order of enqueues open until the dequeues fix it. An element can be at the head if
/// its enqueue was invoked before that of every element still to come out had returned. Taking an
/// element out early never gets in the way of anything, so the sweep does it as soon as it can.
class QueueSweep {
 public:
  explicit QueueSweep(std::span<const QueueCall> calls)
      : calls_(calls), partner_(calls.size()), placed_(calls.size()) {}

  /// Pairs each dequeue with its enqueue. False if that can be done in several ways.
  bool pair_up() {
    std::unordered_map<std::uint64_t, std::size_t> enqueues;
    for (std::size_t index = 0; index < calls_.size(); ++index) {
      const QueueCall& call = calls_[index];
      if (call.enqueues && !enqueues.emplace(call.element.value_or(0), index).second) return false;
    }
    for (std::size_t index = 0; index < calls_.size(); ++index) {
      const QueueCall& call = calls_[index];
      if (call.enqueues || !call.element) continue;
      const auto found = enqueues.find(*call.element);
      if (found == enqueues.end()) continue;
      partner_[index] = found->second;
      // Of two dequeues of one element, the later to return, or else to come, is left without it.
      std::optional<std::size_t>& taker = partner_[found->second];
      if (!taker || call.call.returned < calls_[*taker].call.returned) taker = index;
    }
    return true;
  }

  /// Returns the first dequeue that cannot be placed, if there is one.
  std::optional<std::size_t> run() {
    for (const CallEvent& event : events_of(calls_)) {
      now_ = event.time;
      const QueueCall& call = calls_[event.call];
      if (!event.returns) {
        invoke(event.call);
        drain();
      } else if (!call.enqueues && !placed_[event.call]) {
        return event.call;
      }
    }
    return std::nullopt;
  }

  /// After a run that placed every dequeue.
  Order order() {
    for (const auto& [returned, enqueue] : waiting_) place_enqueue(enqueue);
    Order order;
    for (const auto& [time, id] : points_) order.push_back(id);
    return order;
  }

  /// The optional dequeue, if any, for which the element that is now in the way is being kept.
  [[nodiscard]] std::optional<std::size_t> latecomer() const {
    if (waiting_.empty()) return std::nullopt;
    const std::optional<std::size_t> dequeue = partner_[waiting_.begin()->second];
    return dequeue && !calls_[*dequeue].call.required() ? dequeue : std::nullopt;
  }

  /// Whether a dequeue might have found the queue empty earlier, but for a latecomer's element.
  [[nodiscard]] bool had_other_chances(std::size_t stuck) const {
    const Call& dequeue = calls_[stuck].call;
    const auto is_unknown = [](const QueueCall& call) {
      return !call.enqueues && !call.has_output;
    };
    const auto is_late = [&dequeue](const QueueCall& call) {
      return !call.enqueues && call.element && !call.call.required() &&
             call.call.invoked > dequeue.invoked;
    };
    return !calls_[stuck].element && barrier() > dequeue.invoked &&
           std::ranges::any_of(calls_, is_unknown) && std::ranges::any_of(calls_, is_late);
  }

 private:
  void invoke(std::size_t index) {
    const QueueCall& call = calls_[index];
    if (call.enqueues) {
      if (call.call.required()) waiting_.emplace(call.call.returned, index);
    } else if (!call.has_output) {
      unknown_.push_back(index);
    } else if (!call.element) {
      if (call.call.required()) empties_.push_back(index);
    } else if (const auto enqueue = partner_[index]; enqueue && partner_[*enqueue] == index) {
      wanted_.emplace(*enqueue, index);
    }
  }

  /// The first return of an enqueue whose element has yet to come out.
  [[nodiscard]] EventNumber barrier() const {
    return waiting_.empty() ? never_returns : waiting_.begin()->first;
  }

  void drain() {
    while (take_wanted() || take_unwanted()) {
    }
    if (barrier() < now_ || empties_.empty()) return;
    for (const std::size_t dequeue : empties_) place(dequeue, now_);
    empties_.clear();
    last_enqueue_ = now_;
  }

  bool take_wanted() {
    if (wanted_.empty()) return false;
    const auto [enqueue, dequeue] = *wanted_.begin();
    const EventNumber invoked = calls_[enqueue].call.invoked;
    if (invoked > now_ || invoked > barrier()) return false;
    wanted_.erase(wanted_.begin());
    take(enqueue, dequeue);
    return true;
  }

  /// An unknown dequeue is spent only on an element that is in the way and that nobody saw.
  bool take_unwanted() {
    if (unknown_.empty() || barrier() > now_) return false;
    const std::size_t enqueue = waiting_.begin()->second;
    if (partner_[enqueue]) return false;
    take(enqueue, unknown_.front());
    unknown_.pop_front();
    return true;
  }

  void take(std::size_t enqueue, std::size_t dequeue) {
    waiting_.erase(calls_[enqueue].call.returned);
    place_enqueue(enqueue);
    place(dequeue, now_);
  }

  void place_enqueue(std::size_t enqueue) {
    last_enqueue_ = std::max(last_enqueue_, calls_[enqueue].call.invoked);
    place(enqueue, last_enqueue_);
  }

  void place(std::size_t index, EventNumber time) {
    placed_[index] = true;
    points_.emplace(time, calls_[index].call.id);
  }

  std::span<const QueueCall> calls_;
  std::vector<std::optional<std::size_t>> partner_;
  std::vector<bool> placed_;
  std::multimap<EventNumber, OperationId>
      points_;  // When each takes effect; ties keep their order.
  EventNumber now_ = 0;
  EventNumber last_enqueue_ = 0;

  std::map<EventNumber, std::size_t> waiting_;  // Enqueues by their return.
  std::map<std::size_t, std::size_t> wanted_;   // Dequeues by the invocation of their enqueue.
  std::deque<std::size_t> unknown_;
  std::vector<std::size_t> empties_;
};

}  // namespace

std::optional<Semantics::Shortcut> sweep_queue(std::vector<QueueCall> calls) {
  for (bool guessed = false;;) {
    QueueSweep sweep(calls);
    if (!sweep.pair_up()) return std::nullopt;
    const std::optional<std::size_t> stuck = sweep.run();
    if (!stuck) return Semantics::Shortcut{true, sweep.order()};

    // In a history that was cut short, a dequeue may be optional and yet have an element. The sweep
    // keeps the element for it, but if that is in the way an unknown dequeue must take it instead.
    guessed = guessed || sweep.had_other_chances(*stuck);
    const std::optional<std::size_t> latecomer = sweep.latecomer();
    if (!latecomer) return guessed ? std::nullopt : std::optional(Semantics::Shortcut());
    calls.erase(calls.begin() + static_cast<std::ptrdiff_t>(*latecomer));
  }
}

}  // namespace simcheck::detail::history
