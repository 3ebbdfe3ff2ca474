#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <simcheck/properties/history/problem.hpp>

// Histories of queues and sets in which no choice is ever wrong, so that one sweep through time
// decides them. Each function returns nothing for a history that is not of that kind. Elements are
// known by their hashes.
namespace simcheck::detail::history {

struct QueueCall {
  Call call;
  bool enqueues = false;
  bool has_output = false;
  std::optional<std::uint64_t> element;  // None if a dequeue found the queue empty, or is unknown.
};

/// For a queue that starts empty, and into which no element is put twice.
std::optional<Semantics::Shortcut> sweep_queue(std::vector<QueueCall> calls);

struct SetCall {
  enum class Kind : std::uint8_t { add, present, absent, read };

  Call call;
  Kind kind = Kind::add;
  std::vector<std::uint64_t> elements;  // One, except in a read.
};

/// For a set that starts empty, and from which nothing is removed.
Semantics::Shortcut sweep_growing_set(std::vector<SetCall> calls);

/// An invocation or a return.
struct CallEvent {
  EventNumber time = 0;
  std::size_t call = 0;
  bool returns = false;
};

template <class Calls>
std::vector<CallEvent> events_of(const Calls& calls) {
  std::vector<CallEvent> events;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const Call& call = calls[index].call;
    events.push_back({call.invoked, index, false});
    if (call.required()) events.push_back({call.returned, index, true});
  }
  std::ranges::sort(events, {}, &CallEvent::time);
  return events;
}

}  // namespace simcheck::detail::history
