#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/run/run.hpp>
#include <simcheck/properties/search/learning/observations.hpp>
#include <simcheck/properties/search/learning/small_fields.hpp>

namespace simcheck::detail::learning {

/// Says what was notable about each step of one run, as cells. A feature names no actor, and no
/// large number, so that the same kind of event has the same feature in every run.
class FeatureReader {
 public:
  explicit FeatureReader(StateReader read_state) : read_state_(read_state) {}

  /// A run has started.
  void begin(run::Run& run);

  /// The features of the step that was just taken. They last until the next call.
  const std::vector<Cell>& after_step(const Action& action);

 private:
  /// What an actor has done in this run.
  struct Actor {
    SmallFields state;
    std::uint64_t last_kind = 0;
    std::uint64_t kinds_since_fault = 0;  // A hash of the fault and the steps since, while few.
    std::uint32_t steps_since_fault = UINT32_MAX;
    std::uint32_t last_down = 0;  // The last step after which it had no fields, or 0.
  };

  /// A step, for the later ones that it causes.
  struct Cause {
    std::uint32_t actor = 0;
    SmallFields state;  // As the step left it.
  };

  std::uint64_t kind_of(const Action& action);
  std::uint32_t index_of(Word actor);
  void add(Sort sort, std::uint64_t hash);
  void add_changes(std::uint64_t kind, const SmallFields& before, const SmallFields& after);
  void add_standing(std::uint32_t index);
  void add_order(std::uint64_t kind, bool is_fault, Actor& actor);
  void add_cause(std::uint64_t kind, const Action& action, std::uint32_t index);
  void add_counts(const model::Counts& counts, std::size_t which);

  StateReader read_state_;
  run::Run* run_ = nullptr;
  const model::Tally* tally_ = nullptr;
  std::vector<Cell> features_;

  std::vector<Word> names_;  // Of `actors_`.
  std::vector<Actor> actors_;
  SmallFields whole_state_;    // For a model whose actors have none of their own.
  std::vector<Cause> causes_;  // By step, from 1.

  /// For each counter and each `sometimes`, by position: its count at the start, and now.
  std::array<std::vector<std::array<std::uint64_t, 2>>, 2> counts_;
  /// A cache: an action's key, and its kind.
  std::array<std::array<std::uint64_t, 2>, 256> kinds_{};
};

}  // namespace simcheck::detail::learning
