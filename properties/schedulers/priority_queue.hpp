#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/event_queue.hpp>
#include <simcheck/core/systems/scheduling/actor_scheduler.hpp>

namespace simcheck::detail::schedulers {

using scheduling::ActorNumber;

/// A set of actors that gives the one with the highest priority first.
class PriorityQueue {
 public:
  struct Entry {
    std::uint64_t priority;
    ActorNumber actor;

    bool operator<(const Entry& other) const {
      return priority != other.priority ? priority > other.priority : actor < other.actor;
    }
  };

  PriorityQueue() {
    constexpr std::size_t usual_actors = 16;
    heap_.reserve(usual_actors);
    positions_.resize(usual_actors, absent);
  }

  [[nodiscard]] bool empty() const { return heap_.empty(); }
  [[nodiscard]] std::size_t size() const { return heap_.size(); }
  [[nodiscard]] const Entry& top() const { return heap_.top(); }
  /// In no meaningful order.
  const Entry& operator[](std::size_t index) const { return heap_[index]; }

  [[nodiscard]] bool contains(ActorNumber actor) const {
    return actor < positions_.size() && positions_[actor] != absent;
  }

  /// Adds the actor, or changes its priority.
  void set(ActorNumber actor, std::uint64_t priority) {
    if (contains(actor)) {
      heap_.replace(positions_[actor], {priority, actor}, Placed{this});
      return;
    }
    if (actor >= positions_.size()) positions_.resize(2 * std::size_t{actor}, absent);
    heap_.push({priority, actor}, Placed{this});
  }

  void erase(ActorNumber actor) {
    if (!contains(actor)) return;
    heap_.remove(positions_[actor], Placed{this});
    positions_[actor] = absent;
  }

  ActorNumber pop() {
    SIMCHECK_ASSERT(!empty());
    const ActorNumber actor = top().actor;
    erase(actor);
    return actor;
  }

 private:
  static constexpr std::uint32_t absent = std::numeric_limits<std::uint32_t>::max();

  struct Placed {
    void operator()(const Entry& entry, std::size_t position) const {
      queue->positions_[entry.actor] = static_cast<std::uint32_t>(position);
    }
    PriorityQueue* queue;
  };

  base::EventQueue<Entry> heap_;
  std::vector<std::uint32_t> positions_;  // By actor.
};

}  // namespace simcheck::detail::schedulers
