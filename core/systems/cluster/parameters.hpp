#pragma once

#include <bitset>
#include <concepts>
#include <string>
#include <type_traits>
#include <vector>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/core/kernel/model/plan_codec.hpp>
#include <simcheck/core/systems/cluster/plan.hpp>

// A system's Plan with a field list of its own names only some fields of ClusterPlan. The others
// can still be set. They are never generated or shrunk, and a plan has them only where they differ
// from what its listed fields imply.
namespace simcheck::detail::cluster {

/// The fields of ClusterPlan that a field list leaves out.
class UnlistedFields {
 public:
  /// A record keeps a script's budget in `faults`, so a plan that hides that name can have no
  /// script.
  UnlistedFields(const std::vector<std::string>& listed, bool hides_faults);

  [[nodiscard]] bool any_in(const Value& plan) const;
  /// Removes them from a plan, and gives them as an object.
  Value take_from(Value& plan) const;

  [[nodiscard]] bool differ(const ClusterPlan& one, const ClusterPlan& other) const;
  /// Adds to `plan` those parts of them in which `actual` differs from `implied`.
  void add_differences(Value& plan, const ClusterPlan& actual, const ClusterPlan& implied) const;

 private:
  [[nodiscard]] bool has(const std::string& name) const;

  std::vector<std::string> names_;
  std::bitset<64> positions_;  // In ClusterPlan's own list.
};

/// Leaves out what is the default both of the model and of ClusterPlan itself. A record thus keeps
/// whatever its system had chosen, in case the system chooses otherwise later.
Value without_defaults(Value plan, const Value& default_plan);

}  // namespace simcheck::detail::cluster

namespace simcheck::detail::model {

template <std::derived_from<ClusterPlan> Plan>
  requires(!fields::SelfCoded<Plan>)
struct PlanCodec<Plan> {
  static Plan read(const Value& value) {
    Plan plan{};
    if (!unlisted().any_in(value)) {
      simcheck::from_value(value, plan);
      return plan;
    }
    Value listed = value;
    const Value rest = unlisted().take_from(listed);
    simcheck::from_value(listed, plan);
    simcheck::from_value(rest, static_cast<ClusterPlan&>(plan));
    return plan;
  }

  static Value write(const Plan& plan) {
    static const Plan defaults{};
    Value value = simcheck::to_value(plan);
    // A plan's `loaded` may work out some fields from others.
    constexpr bool derives_fields = requires(Plan& any) { any.loaded(); };
    if (derives_fields || unlisted().differ(plan, defaults)) {
      unlisted().add_differences(value, plan, read(value));
    }
    return value;
  }

  static Value optional_parameters() {
    const Plan defaults{};
    Value all = simcheck::to_value(static_cast<const ClusterPlan&>(defaults));
    return unlisted().take_from(all);
  }

  static Value abbreviate(const Value& plan) {
    return cluster::without_defaults(plan, simcheck::to_value(Plan{}));
  }

 private:
  static const cluster::UnlistedFields& unlisted() {
    constexpr bool shows_faults = requires {
      { &Plan::faults } -> std::same_as<FaultBudget ClusterPlan::*>;
    };
    static const cluster::UnlistedFields names(fields::field_names<Plan>(), !shows_faults);
    return names;
  }
};

}  // namespace simcheck::detail::model
