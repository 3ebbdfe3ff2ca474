#pragma once

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/fields/to_value.hpp>

namespace simcheck::detail::model {

/// How a model's Plan becomes a Value and back. By default that is its field list. A kind of system
/// specialises this if its plans have settings that a user's list need not name.
template <class Plan>
struct PlanCodec {
  static Plan read(const Value& value) {
    Plan plan{};
    simcheck::from_value(value, plan);
    return plan;
  }

  /// The members of the plan's shape come first, and then any optional parameters that it has.
  static Value write(const Plan& plan) { return simcheck::to_value(plan); }

  /// An object of the further members that `read` takes, with their defaults. Searches neither
  /// generate nor shrink them.
  static Value optional_parameters() { return Value::object(); }

  /// The plan as a record's text has it, which may leave out what `read` would fill in.
  static Value abbreviate(const Value& plan) { return plan; }
};

}  // namespace simcheck::detail::model
