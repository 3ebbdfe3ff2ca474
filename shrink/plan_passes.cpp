#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include <simcheck/core/kernel/fields/text.hpp>
#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/shrink/edits.hpp>
#include <simcheck/shrink/passes.hpp>
#include <simcheck/shrink/plan_parts.hpp>

// Passes that simplify the plan through its field list. Steps often name the plan's elements, by a
// value or a position, so each change is also tried with the steps changed to match.
namespace simcheck::detail::shrink {
namespace {

/// Calls `visit` on each part of the best plan, which may change under it.
void for_each_part(Gate& gate, const std::function<void(const PlanPart&)>& visit) {
  std::vector<PlanPart> parts = shrinkable_parts(gate.best().setup.plan, gate.plan_shape());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::uint64_t before = gate.accepted();
    visit(parts[i]);
    if (gate.accepted() != before) {
      parts = shrinkable_parts(gate.best().setup.plan, gate.plan_shape());
    }
  }
}

/// Renumbers the steps as if their numbered arguments were positions in a list that has lost
/// `count` elements from `first` on.
run::Record with_positions_closed(const run::Record& record, std::uint64_t first,
                                  std::uint64_t count) {
  run::Record rest = without(record, [&](std::size_t i) {
    return std::ranges::any_of(record.steps[i].action.arguments, [&](Word argument) {
      return argument.suffix() >= first && argument.suffix() < first + count;
    });
  });
  for (run::RecordedStep& step : rest.steps) {
    for (Word& argument : step.action.arguments) {
      if (argument.suffix() < first) continue;
      argument = Word::intern(fmt::format("{}{}", argument.stem(), *argument.suffix() - count));
    }
  }
  return rest;
}

bool delete_elements(Gate& gate, const PlanPart& part, std::size_t first, std::size_t count) {
  run::Record candidate = gate.best();
  std::vector<Value>& items = part.in(candidate.setup.plan).items;
  if (first + count > items.size() || items.size() - count < part.shape->low) return false;
  const auto begin = items.begin() + std::ptrdiff_t(first);
  items.erase(begin, begin + std::ptrdiff_t(count));
  return offer_plan(gate, candidate) ||
         gate.offer(with_positions_closed(candidate, first, count)) ||
         gate.offer(with_positions_closed(candidate, first + 1, count));
}

bool replace_part(Gate& gate, const PlanPart& part, Value value) {
  run::Record candidate = gate.best();
  Value& old = part.in(candidate.setup.plan);
  if (old.kind == value.kind && old.text == value.text) return false;
  value.key = old.key;
  old = std::move(value);
  return offer_plan(gate, candidate);
}

/// Moves several numbers by the same amount, until the first is as simple as it can be.
void lower_together(Gate& gate, const std::vector<PlanPart>& parts) {
  const run::Record base = gate.best();
  const base::Int128 from = integer_of(parts[0].in(base.setup.plan), *parts[0].shape);
  approach(from, simplest_integer(*parts[0].shape), [&](base::Int128 to) {
    run::Record candidate = base;
    for (const PlanPart& part : parts) {
      Value& value = part.in(candidate.setup.plan);
      const base::Int128 lowered = integer_of(value, *part.shape) - (from - to);
      if (lowered < part.shape->low || lowered > part.shape->high) return false;
      value.text = fmt::format("{}{}", part.shape->prefix, lowered);
    }
    if (offer_plan(gate, candidate)) return true;
    swap_arguments(candidate, Word::intern(parts[0].in(base.setup.plan).text),
                   Word::intern(parts[0].in(candidate.setup.plan).text));
    return gate.offer(candidate);
  });
}

/// A failure often rests on a tie or a gap between numbers, which lowering one alone destroys.
void simplify_integer(Gate& gate, const PlanPart& part) {
  const Value plan = gate.best().setup.plan;
  const base::Int128 number = integer_of(part.in(plan), *part.shape);
  if (number == simplest_integer(*part.shape)) return;
  std::vector<PlanPart> equal = {part};
  std::vector<PlanPart> no_less = {part};  // Of the same field in other elements.
  for (const PlanPart& other : shrinkable_parts(plan, gate.plan_shape())) {
    if (other.shape->kind != fields::Shape::Kind::integer || other.path == part.path) continue;
    const base::Int128 others = integer_of(other.in(plan), *other.shape);
    if (others == number) equal.push_back(other);
    if (others >= number && other.shape == part.shape) no_less.push_back(other);
  }
  const std::uint64_t before = gate.accepted();
  for (const std::vector<PlanPart>& group : {no_less, std::vector{part}, equal}) {
    if (gate.accepted() == before) lower_together(gate, group);
  }
}

/// The least goes first and takes the others along. Otherwise two numbers whose gap matters would
/// leapfrog all the way down, a gap at a time.
void simplify_integers(Gate& gate) {
  const Value plan = gate.best().setup.plan;
  std::vector<PlanPart> parts = shrinkable_parts(plan, gate.plan_shape());
  std::erase_if(
      parts, [](const PlanPart& part) { return part.shape->kind != fields::Shape::Kind::integer; });
  std::ranges::stable_sort(
      parts, {}, [&plan](const PlanPart& part) { return integer_of(part.in(plan), *part.shape); });
  for (const PlanPart& part : parts) simplify_integer(gate, part);
}

void simplify_real(Gate& gate, const PlanPart& part) {
  const double number =
      fields::parse_number<double>(part.in(gate.best().setup.plan).text).value_or(0);
  for (const double simpler : {0.0, 1.0, std::round(number), std::round(number * 10) / 10}) {
    const bool allowed = simpler >= static_cast<double>(part.shape->low) &&
                         simpler <= static_cast<double>(part.shape->high);
    if (allowed && replace_part(gate, part, fields::real_to_value(simpler))) return;
  }
}

void simplify_text(Gate& gate, const PlanPart& part) {
  std::string text = part.in(gate.best().setup.plan).text;
  const auto attempt = [&](const std::string& simpler) {
    if (simpler.size() < part.shape->low || !replace_part(gate, part, Value::atom(simpler))) return;
    text = simpler;
  };
  for (std::size_t length = std::bit_floor(text.size()); length > 0; length /= 2) {
    for (std::size_t end = text.size(); end >= length; end -= length) {
      attempt(std::string(text).erase(end - length, length));
    }
  }
  for (std::size_t i = 0; i < text.size(); ++i) attempt(std::string(text).replace(i, 1, "a"));
}

void simplify_alternative(Gate& gate, const PlanPart& part) {
  const fields::Shape& shape = *part.shape;
  const std::size_t alternative = alternative_of(part.in(gate.best().setup.plan), shape);
  for (std::size_t i = 0; i < alternative; ++i) {
    const auto make = shape.kind == fields::Shape::Kind::choice ? Value::atom : Value::object;
    if (replace_part(gate, part, make(shape.names[i]))) return;
  }
}

}  // namespace

bool offer_plan(Gate& gate, const run::Record& candidate) {
  const auto is_calm = [&](std::size_t i) { return !candidate.steps[i].action.fault; };
  return gate.offer(candidate) || gate.offer(without(candidate, is_calm));
}

void delete_plan_elements(Gate& gate) {
  for_each_part(gate, [&gate](const PlanPart& part) {
    if (part.shape->kind == fields::Shape::Kind::nullable) replace_part(gate, part, Value());
    if (part.shape->kind != fields::Shape::Kind::list) return;
    const auto elements = [&] { return part.in(gate.best().setup.plan).items.size(); };
    for (std::size_t count = std::bit_floor(elements()); count > 0; count /= 2) {
      for (std::size_t end = elements(); end >= count; end -= count) {
        delete_elements(gate, part, end - count, count);
      }
    }
  });
}

void delete_plan_pairs(Gate& gate) {
  for_each_part(gate, [&gate](const PlanPart& part) {
    if (part.shape->kind != fields::Shape::Kind::list) return;
    const std::size_t elements = part.in(gate.best().setup.plan).items.size();
    if (elements < part.shape->low + 2) return;
    for (std::size_t first = 0; first < elements; ++first) {
      for (std::size_t last = first + 1; last < std::min(elements, first + pair_reach); ++last) {
        run::Record candidate = gate.best();
        std::vector<Value>& items = part.in(candidate.setup.plan).items;
        items.erase(items.begin() + std::ptrdiff_t(last));
        items.erase(items.begin() + std::ptrdiff_t(first));
        if (offer_plan(gate, candidate)) return;
      }
    }
  });
}

void drop_participants(Gate& gate) {
  // A small number may count nodes or tasks. If one of them goes, those after it move up.
  constexpr base::Int128 most_participants = 16;
  for_each_part(gate, [&gate](const PlanPart& part) {
    if (part.shape->kind != fields::Shape::Kind::integer || !part.shape->prefix.empty()) return;
    const base::Int128 count = integer_of(part.in(gate.best().setup.plan), *part.shape);
    if (count <= simplest_integer(*part.shape) || count > most_participants) return;
    run::Record fewer = gate.best();
    part.in(fewer.setup.plan).text = fmt::to_string(count - 1);
    for (base::Int128 dropped = count; dropped >= 0; --dropped) {
      if (gate.offer(with_positions_closed(fewer, static_cast<std::uint64_t>(dropped), 1))) return;
    }
  });
}

void simplify_plan_values(Gate& gate) {
  simplify_integers(gate);
  for_each_part(gate, [&gate](const PlanPart& part) {
    using enum fields::Shape::Kind;
    const fields::Shape::Kind kind = part.shape->kind;
    if (kind == real) simplify_real(gate, part);
    if (kind == text) simplify_text(gate, part);
    if (kind == choice || kind == variant) simplify_alternative(gate, part);
  });
}

}  // namespace simcheck::detail::shrink
