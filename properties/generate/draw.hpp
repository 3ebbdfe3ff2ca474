#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/properties/generate/source/source.hpp>
#include <simcheck/properties/generate/types/shown.hpp>

// Generators of values, for properties and for `Step::draw` in any model.
//
// A generator is a small object that is called with a Source and returns a value. It asks the
// source for integers, reals, texts and choices, and for the lists, objects and variants that hold
// them. During a search the source samples those. During a replay it reads them from the value that
// the record holds, so one function both generates and parses. Either way it can keep a Tree of the
// parts with their bounds: that becomes the record's text, and is what the shrinker edits.
//
//   generators.hpp   the public generators, in simcheck::gen
//   draw.hpp         `Step::draw`, which joins a generator to the step's chance and its record
//   property.hpp     a function of generated arguments, as a model of one step
//   plans.hpp        random plans, from the shape of a field list
//   source/          reading, sampling and enumerating the parts
//   types/           `any<T>`: how each kind of C++ type is taken apart
namespace simcheck::detail::generate {

/// One call of `Step::draw`.
class Draw {
 public:
  Draw(Step& step, Word label);

  Source& source() { return source_; }

  /// Puts the value in the record. After an exception that is as much as had been drawn, which is
  /// enough for a replay to throw it again.
  void finish();

  /// Tells the trace what the generator made of the recorded value, if that reads differently.
  void trace(const Value& made) const;

 private:
  Source::Supply supply_of(const model::StepEnvironment& environment);

  Step* step_;
  Word label_;
  std::uint32_t occurrence_ = 0;
  Value recorded_number_;  // A record's reader takes a whole number for a plain choice.
  Random calm_random_;
  std::optional<model::Sampler> calm_sampler_;
  Source source_;
  std::shared_ptr<const fields::Drawn> drawn_;
};

/// A generator whose values may read differently from what the record holds says so with
/// `static constexpr bool computes = true`. Only those are printed, which saves compiling printers.
template <class G>
concept Computes = G::computes;

template <class G>
auto draw_in_step(Step& step, Word label, const G& generator) {
  Draw draw(step, label);
  auto value = [&] {
    try {
      return Drawing<G>::from(draw.source(), generator);
    } catch (...) {
      draw.finish();
      throw;
    }
  }();
  draw.finish();
  if constexpr (Computes<G>) {
    if (step.trace() != nullptr) draw.trace(generate::shown(value));
  }
  return value;
}

/// <simcheck/rapidcheck.hpp> specialises this for RapidCheck's generators.
template <class G>
struct Drawing {
  static_assert(std::is_invocable_v<const G&, Source&>,
                "simcheck: expected a generator, such as gen::between(1, 9) or gen::any<T>(). One "
                "of RapidCheck's needs <simcheck/rapidcheck.hpp>.");

  static auto from(Source& source, const G& generator) { return generator(source); }
  static auto draw(Step& step, Word label, const G& generator) {
    return draw_in_step(step, label, generator);
  }
};

template <class G>
auto draw_from(Source& source, const G& generator) {
  return Drawing<G>::from(source, generator);
}

template <class G>
using ResultOf = decltype(Drawing<G>::from(std::declval<Source&>(), std::declval<const G&>()));

}  // namespace simcheck::detail::generate

namespace simcheck {

/// Ends the run, with no verdict on it, unless the condition holds. A search in which nearly every
/// run ends so is inconclusive. Throws std::logic_error outside a run.
inline void assume(bool condition, const char* file = __builtin_FILE(),
                   int line = __builtin_LINE()) {
  if (condition) return;
  Step::current();
  detail::generate::reject("assume", file, line);
}

}  // namespace simcheck
