#pragma once

#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/fields/fields.hpp>

namespace simcheck::detail::learning {

/// The place at which a run leaves the course of an earlier one.
struct Branch {
  std::uint64_t step = 0;      // After this many steps...
  std::uint64_t seed = 0;      // ...its random numbers come from here.
  bool new_scheduler = false;  // If so, its rates of faults and its priorities do too.

  SIMCHECK_FIELDS(step, seed, new_scheduler)
};

/// All that decides a run, given its campaign. It starts as the purely random run of the number
/// `origin` does, and takes each branch in turn. A route holds no steps, so it is small, and the
/// run can take the fast path.
struct Route {
  std::uint64_t origin = 0;
  std::vector<Branch> branches = {};     // In order of step.
  std::uint64_t last_step = UINT64_MAX;  // The run stops there, whether or not it has ended.
  bool observed = false;                 // The learner is to hear of it.

  /// How many of its first steps an earlier run has taken too.
  [[nodiscard]] std::uint64_t repeated_steps() const {
    return branches.empty() ? 0 : branches.back().step;
  }

  SIMCHECK_FIELDS(origin, branches, last_step, observed)
};

/// The first steps of a run.
struct Prefix {
  Route route;
  std::uint64_t steps = 0;

  SIMCHECK_FIELDS(route, steps)
};

/// Gives the runs of one round their routes.
struct Router {
  std::uint64_t seed = 0;
  std::vector<Prefix> prefixes;  // Those to go on from. A promising one stands here many times.

  /// Half of the runs go on from one of the prefixes, and a quarter from the empty prefix. The rest
  /// are purely random, and all are if there is no prefix.
  [[nodiscard]] Route route_of(std::uint64_t run) const;

  SIMCHECK_FIELDS(seed, prefixes)
};

}  // namespace simcheck::detail::learning
