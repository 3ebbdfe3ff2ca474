#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include <simcheck/core/kernel/fields/shape.hpp>
#include <simcheck/core/kernel/run/record.hpp>
#include <simcheck/core/kernel/text/value.hpp>

// Plans: generated from the shape of their field list, or taken from the model's own generator.
namespace simcheck::detail::generate {

/// A random value of a shape. Parts that are not generated are as in `standard`. A marked number
/// takes any value in its range; other numbers, and lengths, grow with `size`.
Value generate_plan(const fields::Shape& shape, const Value& standard, std::uint64_t seed,
                    int size);

/// The same type as `simcheck::PlanSource`.
using PlanFunction = std::function<std::optional<Value>(std::uint64_t seed, int size)>;

/// A plan from a generator that can also shrink it.
struct ShrinkablePlan {
  using Shrinks = std::function<std::optional<ShrinkablePlan>()>;  // One at a call.

  Value plan;
  std::function<Shrinks()> shrinks = {};
};

/// A plan source of this type is shrunk by its own generator.
struct ShrinkingPlanSource {
  std::optional<Value> operator()(std::uint64_t seed, int size) const;

  std::function<std::optional<ShrinkablePlan>(std::uint64_t seed, int size)> generate;
};

/// A plan source of this type has its plans shrunk through their field list.
struct FreelyShrunkPlanSource {
  std::optional<Value> operator()(std::uint64_t seed, int size) const { return source(seed, size); }

  PlanFunction source;
};

/// What the shrinker may exchange a plan for, as its `GeneratedPlans`: the generator's own shrinks
/// of it, and other plans of small sizes. It is empty if the shrinker may edit the plan instead.
/// `complete` gives a plan as a record would hold it, or nothing if it is not valid.
std::function<std::optional<Value>(bool last_was_kept)> simpler_plans(
    const PlanFunction& source, std::optional<run::PlanOrigin> origin,
    std::function<std::optional<Value>(Value)> complete);

}  // namespace simcheck::detail::generate

namespace simcheck {

/// Lets the shrinker edit the source's plans through their field list, which gives smaller ones.
/// The model's `validate` must then refuse every plan that breaks a rule of the source.
inline detail::generate::PlanFunction shrunk_by_fields(detail::generate::PlanFunction source) {
  return detail::generate::FreelyShrunkPlanSource{std::move(source)};
}

}  // namespace simcheck
