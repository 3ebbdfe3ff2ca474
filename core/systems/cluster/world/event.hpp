#pragma once

#include <cstdint>
#include <limits>

#include <simcheck/core/kernel/fields/fields.hpp>

namespace simcheck::detail::world {

/// Where the agenda keeps an event, from when it is added until it is removed.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = std::numeric_limits<Slot>::max();

/// Something that is yet to happen to the node `to`. Only a message comes `from` another node. An
/// event fills one cache line.
struct alignas(64) Event {
  enum class Kind : std::uint8_t { none, message, timer, end_of_pause, disk_completion };

  Kind kind = Kind::none;
  NodeId from;
  NodeId to;
  Word name;
  Instant earliest;
  Instant deadline;          // It binds in the bounded envelope alone.
  Instant due;               // When it happens unless a search or a record says otherwise.
  std::uint32_t cause = 0;   // The step that added it.
  std::uint32_t serial = 0;  // Events are numbered as they are added, which breaks ties in time.
  SIMCHECK_FIELDS(kind, from, to, name, earliest, deadline, due, cause, serial)

  [[nodiscard]] bool is_message() const { return kind == Kind::message; }
  [[nodiscard]] bool is_disk_completion() const { return kind == Kind::disk_completion; }
  /// The end of a pause counts as a timer with no name.
  [[nodiscard]] bool is_timer() const { return kind == Kind::timer || kind == Kind::end_of_pause; }
};

// The verbs of the steps in which an event happens. Those of faults are in faults.cpp.
inline constexpr Word deliver_verb = "deliver";
inline constexpr Word miss_verb = "miss";
inline constexpr Word timer_verb = "timer";
inline constexpr Word resume_verb = "resume";
inline constexpr Word complete_verb = "complete";

}  // namespace simcheck::detail::world
