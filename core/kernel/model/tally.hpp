#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <simcheck/core/kernel/base/word_map.hpp>

namespace simcheck {

enum class PropertyKind : std::uint8_t { always, sometimes, eventually, at_end };

namespace detail::model {

using Counts = base::WordMap<std::uint64_t>;

/// What happened over any number of runs. A name with a count of 0 is known but never occurred.
struct Tally {
  Counts& properties_of(PropertyKind kind) { return properties[static_cast<std::size_t>(kind)]; }
  [[nodiscard]] const Counts& properties_of(PropertyKind kind) const {
    return properties[static_cast<std::size_t>(kind)];
  }

  std::array<Counts, 4> properties;  // By kind. A `sometimes` counts the times that it held.
  Counts faults;
  Counts counters;
  Counts gave_up;

  SIMCHECK_FIELDS(properties, faults, counters, gave_up)
};

}  // namespace detail::model
}  // namespace simcheck
