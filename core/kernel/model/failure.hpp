#pragma once

#include <string>
#include <string_view>
#include <typeinfo>

#include <simcheck/core/kernel/fields/fields.hpp>

namespace simcheck::detail::model {

struct Failure {
  std::string property;
  std::string message;
  std::string site = {};     // Which exception or crash, in terms that survive a rebuild.
  std::string address = {};  // Where it crashed, exactly but for this build alone. Never stored.
  bool survived = false;     // A crash that the model caught within its process. Never stored.

  /// Whether the two fail in the same way, as shrinking demands.
  [[nodiscard]] bool is_like(const Failure& other) const {
    return property == other.property && site == other.site &&
           (address.empty() || other.address.empty() || address == other.address);
  }

  SIMCHECK_FIELDS(property, message, site, address, survived)
};

// The properties that the harness adds to every model.
inline constexpr std::string_view round_trip_property = "snapshot-round-trip";
inline constexpr std::string_view replay_property = "replay-equality";
inline constexpr std::string_view exception_property = "exception";
inline constexpr std::string_view expectation_property = "expectation";
inline constexpr std::string_view deadlock_property = "deadlock";

/// A type's name as source code spells it.
std::string demangled(const std::type_info& type);

/// The exception being handled, as a failure.
Failure current_exception_failure();

}  // namespace simcheck::detail::model
