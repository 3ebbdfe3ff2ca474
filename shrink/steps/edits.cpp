#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include <simcheck/shrink/steps/edits.hpp>

namespace simcheck::detail::shrink::steps {

run::Record without(const run::Record& record, const std::function<bool(std::size_t)>& doomed) {
  run::Record rest;
  rest.setup = record.setup;
  rest.start = record.start;
  rest.failure = record.failure;
  rest.steps.reserve(record.steps.size());
  for (std::size_t i = 0; i < record.steps.size(); ++i) {
    if (i == record.loop) rest.loop = rest.steps.size();
    if (!doomed(i)) rest.steps.push_back(record.steps[i]);
  }
  return rest;
}

std::vector<bool> with_effects(const run::Record& record, std::vector<bool> doomed) {
  for (std::size_t i = 0; i < record.steps.size(); ++i) {
    const std::uint32_t cause = record.steps[i].cause.value_or(0);
    if (cause != 0 && cause <= i && doomed[cause - 1]) doomed[i] = true;
  }
  return doomed;
}

void prefer_newest(run::RecordedStep& step) {
  step.cause.reset();
  step.rank = std::numeric_limits<std::uint32_t>::max();
}

void swap_arguments(std::span<run::RecordedStep> steps, Word one, Word other) {
  for (run::RecordedStep& step : steps) {
    for (Word& argument : step.action.arguments) {
      if (argument == one || argument == other) argument = argument == one ? other : one;
    }
  }
}

Word Family::member(std::uint64_t number) const {
  return Word::intern(fmt::format("{}{}", stem, number));
}

std::vector<Family> families_in(const std::vector<run::RecordedStep>& steps) {
  std::set<std::string_view> stems = {""};
  for (const run::RecordedStep& step : steps) {
    if (step.action.actor.suffix()) stems.insert(step.action.actor.stem());
  }
  std::vector<Family> families;
  std::set<std::uint64_t> seen;
  for (const run::RecordedStep& step : steps) {
    for (const Word word : step.action.arguments) {
      if (!word.suffix() || !stems.contains(word.stem()) || !seen.insert(word.key()).second)
        continue;
      auto family = std::ranges::find(families, word.stem(), &Family::stem);
      if (family == families.end()) family = families.insert(family, {word.stem()});
      family->members.push_back(word);
    }
  }
  return families;
}

run::Record with_positions_closed(const run::Record& record, const Family& family,
                                  std::uint64_t first, std::uint64_t count) {
  run::Record rest = without(record, [&](std::size_t i) {
    return std::ranges::any_of(record.steps[i].action.arguments, [&](Word argument) {
      return family.has(argument) && argument.suffix() >= first &&
             argument.suffix() < first + count;
    });
  });
  for (run::RecordedStep& step : rest.steps) {
    for (Word& argument : step.action.arguments) {
      if (family.has(argument) && argument.suffix() >= first) {
        argument = family.member(*argument.suffix() - count);
      }
    }
  }
  return rest;
}

}  // namespace simcheck::detail::shrink::steps
