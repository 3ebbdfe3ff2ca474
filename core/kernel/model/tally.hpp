#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/base/word_map.hpp>

namespace simcheck {

enum class PropertyKind : std::uint8_t { always, sometimes, eventually, at_end };

namespace detail::model {

using Counts = base::WordMap<std::uint64_t>;

// Besides the names of goals, these two say in `Tally::unmet` what a run was cut off without.
inline constexpr Word not_done = "done()";
inline constexpr Word goals_to_come = "goals still to be stated";

/// What happened over any number of runs. A name with a count of 0 is known but never occurred.
struct Tally {
  Counts& properties_of(PropertyKind kind) { return properties[static_cast<std::size_t>(kind)]; }
  [[nodiscard]] const Counts& properties_of(PropertyKind kind) const {
    return properties[static_cast<std::size_t>(kind)];
  }

  /// The properties of a kind that were declared, and that no run stated as any kind.
  [[nodiscard]] std::vector<Word> never_stated(PropertyKind kind) const;

  void add(const Tally& more);

  /// By kind. A `sometimes` counts the times that it held. The others are 1 once they are stated.
  std::array<Counts, 4> properties;
  bool states_properties = false;  // Some run stated a property.

  Counts faults;
  Counts counters;
  base::WordMap<std::int64_t> maxima;  // The largest value that `maximise` was given.

  // What stands in the way of a plain pass.
  Counts gave_up;       // By property.
  Counts inconclusive;  // By the model's own reason.
  Counts unmet;         // The runs that were cut off at `max_steps`, by the goal that they lacked.
  Counts rejected;      // The runs that an assumption or a filter ended, by its place.

  // Lines for the summary.
  Counts assumptions;
  Counts warnings;

  SIMCHECK_FIELDS(properties, states_properties, faults, counters, maxima, gave_up, inconclusive,
                  unmet, rejected, assumptions, warnings)
};

}  // namespace detail::model
}  // namespace simcheck
