#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <simcheck/shrink/edits.hpp>
#include <simcheck/shrink/passes.hpp>
#include <simcheck/shrink/plan_parts.hpp>

// Passes that make the plan no simpler in itself, for the sake of a shorter run.
namespace simcheck::detail::shrink {
namespace {

/// These try many candidates, which only pays on a record that is nearly minimal.
constexpr std::size_t most_elements_to_copy = 8;
constexpr std::size_t most_faults_to_trade = 4;
constexpr std::size_t most_copies = 40;

void set_integer(Value& value, const fields::Shape& shape, base::Int128 number) {
  value.text = fmt::format("{}{}", shape.prefix, number);
}

std::set<base::Int128> step_times(const run::Record& record) {
  std::set<base::Int128> times;
  for (const run::RecordedStep& step : record.steps) {
    if (step.time) times.insert(*step.time);
  }
  return times;
}

/// Copies of an element with each of its numbers one less, the same or one more, since an exact
/// copy would often repeat an id. A number that is the time of a step may be that of any other.
std::vector<Value> near_copies(const Value& element, const fields::Shape& shape,
                               const std::set<base::Int128>& times) {
  std::vector<Value> copies = {element};
  for (const PlanPart& part : shrinkable_parts(element, shape)) {
    if (part.shape->kind != fields::Shape::Kind::integer) continue;
    const base::Int128 number = integer_of(part.in(element), *part.shape);
    std::set<base::Int128> others = times.contains(number) ? times : std::set<base::Int128>();
    others.insert({number - 1, number + 1});
    others.erase(number);
    for (const Value& copy : std::vector(copies)) {
      for (const base::Int128 other : others) {
        if (other < part.shape->low || other > part.shape->high) continue;
        if (copies.size() == most_copies) return copies;
        set_integer(part.in(copies.emplace_back(copy)), *part.shape, other);
      }
    }
  }
  return copies;
}

bool offer_with_another_element(Gate& gate, const run::Record& base, const PlanPart& list) {
  const std::vector<Value>& items = list.in(base.setup.plan).items;
  const fields::Shape& shape = list.shape->parts[0];
  const auto offer_at = [&](std::size_t position, const Value& element) {
    run::Record candidate = base;
    std::vector<Value>& longer = list.in(candidate.setup.plan).items;
    longer.insert(longer.begin() + std::ptrdiff_t(position), element);
    return offer_plan(gate, candidate);
  };
  if (items.size() > most_elements_to_copy || items.size() >= list.shape->high) return false;
  // The fields that an object lacks take their defaults.
  if (items.empty())
    return shape.kind == fields::Shape::Kind::object && offer_at(0, Value::object());
  for (std::size_t i = items.size(); i-- > 0;) {
    for (const Value& copy : near_copies(items[i], shape, step_times(base))) {
      if (offer_at(i + 1, copy) || offer_at(i, copy)) return true;
    }
  }
  return false;
}

}  // namespace

/// A failure may need something planned to coincide with a step. No number between two such times
/// fails, so a search by halves never gets from one to the other.
void plan_for_earlier_steps(Gate& gate) {
  const run::Record base = gate.best();
  const std::set<base::Int128> times = step_times(base);
  for (const PlanPart& part : shrinkable_parts(base.setup.plan, gate.plan_shape())) {
    if (part.shape->kind != fields::Shape::Kind::integer) continue;
    const auto present = times.find(integer_of(part.in(base.setup.plan), *part.shape));
    if (present == times.end()) continue;
    for (auto time = times.begin(); time != present; ++time) {
      if (*time < part.shape->low) continue;
      run::Record candidate = base;
      set_integer(part.in(candidate.setup.plan), *part.shape, *time);
      if (offer_plan(gate, candidate)) return;
    }
  }
}

/// A fault that only brings in work, as a late submission does, costs a step that the same work in
/// the plan would not.
void trade_faults_for_elements(Gate& gate) {
  const run::Record base = gate.best();
  if (gate.size().faults > most_faults_to_trade) return;
  const std::vector<PlanPart> parts = shrinkable_parts(base.setup.plan, gate.plan_shape());
  for (std::size_t fault = 0; fault < base.steps.size(); ++fault) {
    if (!base.steps[fault].action.fault) continue;
    const run::Record rest = without(base, [fault](std::size_t i) { return i == fault; });
    for (const PlanPart& part : parts) {
      if (part.shape->kind == fields::Shape::Kind::list &&
          offer_with_another_element(gate, rest, part)) {
        return;
      }
    }
  }
}

}  // namespace simcheck::detail::shrink
