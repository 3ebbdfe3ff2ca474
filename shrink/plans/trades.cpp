#include <algorithm>
#include <set>

#include <simcheck/shrink/gate/values.hpp>
#include <simcheck/shrink/plans/passes.hpp>
#include <simcheck/shrink/steps/edits.hpp>

namespace simcheck::detail::shrink::plans {
namespace {

using fields::Tree;

// A trade tries faults times elements times copies candidates, which only pays on a record that is
// nearly minimal. These keep that to a few thousand. Forty copies cover three numbers, each one
// less, the same or one more.
constexpr std::size_t most_elements_to_copy = 8;
constexpr std::size_t most_faults_to_trade = 4;
constexpr std::size_t most_copies = 40;

std::set<base::Int128> step_times(const run::Record& record) {
  std::set<base::Int128> times;
  for (const run::RecordedStep& step : record.steps) {
    if (step.time) times.insert(*step.time);
  }
  return times;
}

/// Copies of an element with each of its numbers one less, the same or one more, since an exact
/// copy would often repeat an id. A number that is the time of a step may be that of any other.
std::vector<Tree> near_copies(const Tree& element, const std::set<base::Int128>& times) {
  std::vector<Tree> copies = {element};
  if (element.kind == Tree::Kind::integer) {
    std::set<base::Int128> others =
        times.contains(element.number) ? times : std::set<base::Int128>();
    others.insert({element.number - 1, element.number + 1});
    others.erase(element.number);
    for (const base::Int128 other : others) {
      if (other >= element.low && other <= element.high)
        copies.emplace_back(element).number = other;
    }
  }
  for (std::size_t i = 0; i < element.items.size(); ++i) {
    const std::vector<Tree> items = near_copies(element.items[i], times);
    for (const Tree& copy : std::vector(copies)) {
      for (std::size_t other = 1; other < items.size() && copies.size() < most_copies; ++other) {
        copies.emplace_back(copy).items[i] = items[other];
      }
    }
  }
  return copies;
}

bool offer_trade(const gate::Values& values, std::size_t fault, std::size_t list) {
  const auto offer_at = [&](std::size_t position, const Tree& element) {
    gate::Draft draft(values);
    std::vector<Tree>& longer = draft[list].items;
    longer.insert(longer.begin() + std::ptrdiff_t(position), element);
    const std::optional<run::Record> candidate = draft.record();
    return candidate && values.gate().offer_plan(steps::without(
                            *candidate, [fault](std::size_t i) { return i == fault; }));
  };
  const std::vector<Tree>& items = values[list].items;
  if (items.size() > most_elements_to_copy) return false;
  // The fields that an object lacks take their defaults.
  if (items.empty()) return offer_at(0, {.whole = std::make_shared<const Value>(Value::object())});
  for (std::size_t i = items.size(); i-- > 0;) {
    for (const Tree& copy : near_copies(items[i], step_times(values.record()))) {
      if (offer_at(i + 1, copy) || offer_at(i, copy)) return true;
    }
  }
  return false;
}

}  // namespace

void plan_for_earlier_steps(gate::Gate& gate) {
  const gate::Values values(gate);
  const std::set<base::Int128> times = step_times(values.record());
  for (std::size_t part = 0; part < values.size() && values.in_plan(part); ++part) {
    const auto present = times.find(values[part].number);
    if (values[part].kind != Tree::Kind::integer || present == times.end()) continue;
    for (auto time = times.begin(); time != present; ++time) {
      gate::Draft draft(values);
      draft[part].number = *time;
      if (draft.offer()) return;
    }
  }
}

void trade_faults_for_elements(gate::Gate& gate) {
  if (gate.size().faults > most_faults_to_trade) return;
  const gate::Values values(gate);
  for (std::size_t fault = 0; fault < values.record().steps.size(); ++fault) {
    if (!values.record().steps[fault].action.fault) continue;
    for (std::size_t part = 0; part < values.size() && values.in_plan(part); ++part) {
      if (values[part].kind == Tree::Kind::list && offer_trade(values, fault, part)) return;
    }
  }
}

}  // namespace simcheck::detail::shrink::plans
