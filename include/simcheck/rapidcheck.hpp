#pragma once

#include <rapidcheck.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <simcheck/properties/generate/foreign.hpp>
#include <simcheck/properties/generate/plans.hpp>
#include <simcheck/simcheck.hpp>

// With this header, a RapidCheck generator can stand wherever one of simcheck's can. Its values are
// shrunk by RapidCheck's own rules. In a generator of your own, make one draw in a statement:
// compilers order arguments differently.
namespace simcheck {
namespace detail::generate {

template <class T>
struct Drawing<rc::Gen<T>> {
  static T draw(Step& step, Word label, const rc::Gen<T>& generator) {
    return draw_in_step(step, label, generator);
  }

  static T from(Source& source, const rc::Gen<T>& generator) {
    for (std::size_t attempts = 1;; ++attempts) {
      try {
        return follow(source, generator, ForeignRecipe::from(source));
      } catch (const rc::GenerationFailure&) {
        source.redraw(attempts, nullptr, 0);
      }
    }
  }

 private:
  static T follow(Source& source, const rc::Gen<T>& generator, ForeignRecipe recipe) {
    if (!recipe.seed && recipe.value) {
      if (std::optional<T> edited = load_edited(source, recipe)) return std::move(*edited);
    }
    rc::Shrinkable<T> shrinkable = generator(rc::Random(recipe.seed.value_or(0)), recipe.size);
    for (std::size_t taken = 0; taken < recipe.shrinks.size(); ++taken) {
      rc::Maybe<rc::Shrinkable<T>> next = rc::seq::at(shrinkable.shrinks(), recipe.shrinks[taken]);
      if (!next) recipe.shrinks.resize(taken);
      if (next) shrinkable = std::move(*next);
    }
    T value = shrinkable.value();
    if (!source.keeps_tree()) return value;
    Value made = generate::shown(value);
    if (recipe.seed && recipe.value && made != *recipe.value) {
      if (std::optional<T> edited = load_edited(source, recipe)) return std::move(*edited);
    }
    // Each replay counts them, and the ones that make a value shorter come first.
    constexpr std::size_t most_shrinks = 2000;
    recipe.record(source, std::move(made),
                  rc::seq::length(rc::seq::take(most_shrinks, shrinkable.shrinks())));
    return value;
  }

  static std::optional<T> load_edited(Source& source, const ForeignRecipe& recipe) {
    std::optional<T> edited = loaded_from<T>(source, *recipe.value);
    if (edited) ForeignRecipe().record(source, *recipe.value, 0);
    return edited;
  }
};

template <class Plan>
ShrinkablePlan shrinkable_plan(const rc::Shrinkable<Plan>& shrinkable) {
  const auto shrinks = [shrinkable]() -> ShrinkablePlan::Shrinks {
    return [rest = shrinkable.shrinks()]() mutable -> std::optional<ShrinkablePlan> {
      while (const rc::Maybe<rc::Shrinkable<Plan>> next = rest.next()) {
        try {
          return shrinkable_plan(*next);
        } catch (const rc::GenerationFailure&) {  // NOLINT(bugprone-empty-catch): try the next.
        }
      }
      return std::nullopt;
    };
  };
  return {simcheck::to_value(shrinkable.value()), shrinks};
}

}  // namespace detail::generate

/// Takes a model's plans from a RapidCheck generator, which also shrinks them:
///
///     SIMCHECK_MODEL(Queue, "queue").plans(simcheck::generated_by(queue_plans()));
template <class Plan>
PlanSource generated_by(rc::Gen<Plan> generator) {
  using detail::generate::ShrinkablePlan;
  return detail::generate::ShrinkingPlanSource{
      [generator = std::move(generator)](std::uint64_t seed,
                                         int size) -> std::optional<ShrinkablePlan> {
        try {
          return detail::generate::shrinkable_plan(generator(rc::Random(seed), size));
        } catch (const rc::GenerationFailure&) {
          return std::nullopt;
        }
      }};
}

}  // namespace simcheck
