#pragma once

#include <algorithm>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include <simcheck/shrink/shrink.hpp>

// For the tests of single passes: a system in which every step can be taken, and a law of the
// test's own says whether the record fails.
namespace simcheck::detail::shrink::scripted {

/// It may also change the record into what really happened.
using Law = std::function<bool(run::Record&)>;

/// Fills in what a run would know. `crash` and `add-job` are faults, and only `go` can be
/// preempted.
inline void note_what_ran(run::Record& record) {
  std::vector<run::RecordedStep>& steps = record.steps;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    Action& action = steps[i].action;
    action.actor = action.arguments[0].is_number() ? Word() : action.arguments[0];
    action.fault = action.is("crash") || action.is("add-job");
    steps[i].id = static_cast<std::uint32_t>(i + 1);
  }
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const Action& before = steps[i - 1].action;
    const auto goes_on = [&](const run::RecordedStep& step) { return step.action.is_like(before); };
    steps[i].preempts = before.is("go") && !goes_on(steps[i]) &&
                        std::any_of(steps.begin() + std::ptrdiff_t(i), steps.end(), goes_on);
  }
  record.failure = {"law", ""};
}

/// From steps such as "40 send n1 n2; deliver @2 *1", with a time, a rank and a cause.
inline run::Record scripted_record(const std::string& text, Value plan = Value::object()) {
  run::Record record;
  record.setup.plan = std::move(plan);
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line, ';');) {
    run::RecordedStep& step = record.steps.emplace_back();
    std::istringstream words(line);
    std::size_t arguments = 0;
    for (std::string word; words >> word;) {
      if (word[0] == '@') {
        step.rank = static_cast<std::uint32_t>(std::stoi(word.substr(1)));
      } else if (word[0] == '*') {
        step.cause = std::stoi(word.substr(1));
      } else if (!step.action.verb.empty()) {
        step.action.arguments.at(arguments++) = Word::intern(word);
      } else if (Word::intern(word).is_number()) {
        step.time = std::stoi(word);
      } else {
        step.action.verb = Word::intern(word);
      }
    }
  }
  note_what_ran(record);
  return record;
}

inline std::string text_of(const std::vector<run::RecordedStep>& steps) {
  std::string text;
  for (const run::RecordedStep& step : steps) {
    if (!text.empty()) text += "; ";
    if (step.time) text += std::to_string(*step.time) + ' ';
    text += step.action.text();
    if (step.rank > 0 && step.rank < 10) text += " @" + std::to_string(step.rank);
  }
  return text;
}

inline Runner scripted_runner(Law fails) {
  return
      [fails = std::move(fails)](run::Record record, std::optional<std::uint64_t> /*max_steps*/) {
        const bool failed = fails(record);
        note_what_ran(record);
        if (!failed) record.failure.reset();
        return std::optional(std::move(record));
      };
}

inline bool has(const run::Record& record, const std::string& text) {
  return text_of(record.steps).find(text) != std::string::npos;
}

inline std::ptrdiff_t count(const run::Record& record, Word verb) {
  return std::ranges::count_if(
      record.steps, [verb](const run::RecordedStep& step) { return step.action.is(verb); });
}

inline Law has_all(std::vector<std::string> texts) {
  return [texts = std::move(texts)](const run::Record& record) {
    return std::ranges::all_of(texts, [&](const std::string& text) { return has(record, text); });
  };
}

inline Law is_one_of(std::vector<std::string> texts) {
  return [texts = std::move(texts)](const run::Record& record) {
    return std::ranges::count(texts, text_of(record.steps)) > 0;
  };
}

}  // namespace simcheck::detail::shrink::scripted
