#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/properties/generate/generators.hpp>
#include <simcheck/properties/generate/property.hpp>
#include <simcheck/shrink/shrink.hpp>

// For this module's tests: searching, shrinking and replaying a property within one process.
namespace simcheck::detail::generate::trials {

/// The property fails on values that `is_wanted` picks.
template <class G, class Predicate>
const model::ModelType& property_against(const G& generator, Predicate is_wanted) {
  const auto body = [=](Step& step, const Word* /*labels*/) {
    return !is_wanted(step.draw("x", generator));
  };
  return make_property("law", "", 0, body).type;
}

inline run::Outcome run_seed(const model::ModelType& type, std::uint64_t seed) {
  Scheduler scheduler(base::scramble(seed));
  return run::run_at_random(type, {"law"}, scheduler);
}

/// The choices of a record's one step.
inline std::string choices_of(const run::Record& record) {
  std::string text;
  for (const run::Choice& choice : record.steps.at(0).choices) {
    text += (text.empty() ? "" : " ") + choice.label.text() + '=' + choice.text();
  }
  return text;
}

/// What the first failure in a default search's number of runs shrinks to.
inline std::string smallest_failure(const model::ModelType& type, std::uint64_t first_seed = 0) {
  const shrink::Runner runner = [&type](const run::Record& candidate,
                                        std::optional<std::uint64_t>) {
    return run::replay(type, candidate).record;
  };
  for (std::uint64_t seed = first_seed; seed < first_seed + 1000; ++seed) {
    const run::Record record = run_seed(type, seed).record;
    if (record.failure) return choices_of(shrink::shrink(record, type.plan_shape, runner).record);
  }
  return "not found";
}

template <class G, class Predicate>
std::string smallest(const G& generator, Predicate is_wanted) {
  return smallest_failure(property_against(generator, is_wanted));
}

/// Replays a record as a person would write it.
inline run::Outcome replay_text(const model::ModelType& type, const std::string& choices,
                                run::RunOptions options = {}) {
  const std::string text = "SIMCHECK_RECORD 2\nmodel law\n- check " + choices + "\nend\n";
  return run::replay(type, codec::read_record(text), std::move(options));
}

}  // namespace simcheck::detail::generate::trials
