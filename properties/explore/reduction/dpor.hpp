#pragma once

#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/properties/explore/every_choice.hpp>

// Dynamic partial-order reduction, with the source sets and sleep sets of Abdulla, Aronis, Jonsson
// and Sagonas. One run is taken to its end; wherever two of its steps conflict and could have come
// in the other order, a step that leads to that order is added to an earlier fork.
namespace simcheck::detail::explore::reduction {

/// What one or more steps touched.
struct Touched {
  [[nodiscard]] bool conflicts_with(const Touched& other) const;
  void add(const Touched& other);
  void clear();

  std::vector<model::Access> accesses;
  bool everything = false;
};

/// A state on the current path, and the step that the path takes out of it. Like actions share a
/// key, and are wanted, tried and put to sleep together.
struct Fork {
  enum class Status : std::uint8_t { needless, wanted, done };

  /// An action that an earlier branch covers, for as long as no step conflicts with it.
  struct Sleeper {
    std::uint64_t key = 0;
    Touched touched;
  };

  explicit Fork(const Actions& enabled);

  /// With `reduce` it wants one action to begin with, and otherwise all. False if all are asleep.
  bool pick_first(bool reduce);
  bool pick_next();

  /// False if no action with this key is enabled.
  bool want(std::uint64_t wanted);
  [[nodiscard]] bool covers(std::uint64_t wanted) const;
  [[nodiscard]] bool is_asleep(std::uint64_t wanted) const;
  [[nodiscard]] std::size_t waiting() const;
  [[nodiscard]] std::uint64_t key() const { return keys[action]; }

  // For each enabled action.
  std::vector<std::uint64_t> keys;
  std::vector<bool> faults;
  std::vector<Status> status;

  std::vector<Sleeper> sleepers;
  Touched touched_by_key;  // By all the outcomes so far of the actions like this one.

  // The step.
  std::size_t action = 0;
  EveryChoice::Outcome outcome;
  bool untried = false;
  Touched touched;
  std::vector<std::uint64_t> enables;  // Keys that the next state would lack without it.
  std::vector<bool> follows;           // Which earlier steps must come before it.
  std::uint64_t preemptions = 0;       // Up to and including it.
};

/// The last step of the path has just been taken, and has led to `next`.
void note_races(std::vector<Fork>& path, Fork& next);

}  // namespace simcheck::detail::explore::reduction
