#pragma once

#include <rapidcheck.h>

#include <simcheck/simcheck.hpp>

namespace simcheck {

/// Takes a model's plans from a RapidCheck generator:
///
///     SIMCHECK_MODEL(Queue, "queue").plans(simcheck::generated_by(queue_plans()));
///
/// simcheck does the shrinking. Make one draw in a statement: compilers order arguments
/// differently.
template <class Plan>
PlanSource generated_by(rc::Gen<Plan> generator) {
  return [generator = std::move(generator)](std::uint64_t seed, int size) -> std::optional<Value> {
    try {
      return simcheck::to_value(generator(rc::Random(seed), size).value());
    } catch (const rc::GenerationFailure&) {
      return std::nullopt;
    }
  };
}

}  // namespace simcheck
