#include <fmt/format.h>

#include <algorithm>

#include <simcheck/shrink/gate/approach.hpp>
#include <simcheck/shrink/gate/values.hpp>
#include <simcheck/shrink/plans/passes.hpp>
#include <simcheck/shrink/steps/edits.hpp>

namespace simcheck::detail::shrink::plans {
namespace {

using fields::Tree;

std::uint64_t highest_number(const steps::Family& family) {
  return std::ranges::max(family.members, {}, &Word::suffix).suffix().value();
}

/// Positions may count from 0 or from 1.
bool offer_without_elements(const gate::Values& values, std::size_t list, std::size_t begin,
                            std::size_t end) {
  const std::size_t length = values[list].items.size();
  if (length - (end - begin) < values[list].low) return false;
  gate::Draft draft(values);
  std::vector<Tree>& items = draft[list].items;
  items.erase(items.begin() + std::ptrdiff_t(begin), items.begin() + std::ptrdiff_t(end));
  if (draft.offer()) return true;
  const std::optional<run::Record> candidate = draft.record();
  for (const steps::Family& family : steps::families_in(values.record().steps)) {
    if (!candidate || highest_number(family) > length || highest_number(family) < begin) continue;
    for (const std::size_t first : {begin, begin + 1}) {
      if (values.gate().offer(
              steps::with_positions_closed(*candidate, family, first, end - begin))) {
        return true;
      }
    }
  }
  return false;
}

Word word_for(const Tree& integer, base::Int128 number) {
  return Word::intern(fmt::format("{}{}", integer.text, number));
}

bool is_named_by_a_step(const run::Record& record, Word word) {
  return std::ranges::any_of(record.steps, [word](const run::RecordedStep& step) {
    return std::ranges::count(step.action.arguments, word) > 0;
  });
}

bool is_plan_integer(const gate::Values& values, std::size_t part) {
  return values.in_plan(part) && values[part].kind == Tree::Kind::integer;
}

/// Lowers one number, or with `all_equal` every number in the plan that equals it.
void lower_id(const gate::Values& values, std::size_t part, bool all_equal) {
  const Tree& id = values[part];
  gate::approach(id.number, gate::simplest_integer(id), [&](base::Int128 lower) {
    gate::Draft draft(values);
    for (std::size_t other = 0; other < values.end_of(0); ++other) {
      const bool equal = is_plan_integer(values, other) && values[other].number == id.number;
      if (other == part || (all_equal && equal)) draft[other].number = lower;
    }
    std::optional<run::Record> candidate = draft.record();
    if (!candidate) return false;
    steps::swap_arguments(candidate->steps, word_for(id, id.number), word_for(id, lower));
    return values.gate().offer(*candidate);
  });
}

}  // namespace

void take_generated_plans(gate::Gate& gate) {
  const GeneratedPlans& next = gate.task().generated_plans;
  if (!next) return;
  bool kept = false;
  while (std::optional<Value> plan = next(kept)) {
    const gate::Ranks ranks = gate::ranks_of(gate::tree_of_plan(*plan, *gate.task().plan_shape));
    const gate::RecordSize& size = gate.size();
    kept =
        ranks.size() != size.plan_parts ? ranks.size() < size.plan_parts : ranks < size.plan_ranks;
    if (!kept) continue;
    run::Record candidate = gate.best();
    candidate.setup.plan = std::move(*plan);
    kept = gate.offer_plan(candidate);
  }
}

void delete_elements(gate::Gate& gate) {
  std::optional<gate::Values> values(std::in_place, gate);
  for (std::size_t part = 0; part < values->size() && values->in_plan(part); ++part) {
    const auto length = [&]() -> std::size_t {
      const bool is_list = part < values->size() && (*values)[part].kind == Tree::Kind::list;
      return is_list ? (*values)[part].items.size() : 0;
    };
    gate::for_each_chunk(length, [&](std::size_t begin, std::size_t end) {
      if (offer_without_elements(*values, part, begin, end)) values.emplace(gate);
    });
  }
}

void lower_ids(gate::Gate& gate) {
  gate::for_each_part(gate, [](const gate::Values& values, std::size_t part) {
    if (!is_plan_integer(values, part)) return;
    if (!is_named_by_a_step(values.record(), word_for(values[part], values[part].number))) return;
    lower_id(values, part, false);
    if (!values.outdated()) lower_id(values, part, true);
  });
}

void drop_participants(gate::Gate& gate) {
  gate::for_each_part(gate, [&gate](const gate::Values& values, std::size_t part) {
    const Tree& count = values[part];
    if (!is_plan_integer(values, part) || !count.text.empty()) return;
    if (count.number <= gate::simplest_integer(count)) return;
    gate::Draft draft(values);
    --draft[part].number;
    const std::optional<run::Record> fewer = draft.record();
    for (const steps::Family& family : steps::families_in(values.record().steps)) {
      // Unless the steps name the last of those counted, the number can be lowered by itself.
      const base::Int128 spare = count.number - highest_number(family);
      if (!fewer || spare < 0 || spare > 1) continue;
      for (std::uint64_t dropped = highest_number(family) + 1; dropped-- > 0;) {
        if (gate.offer(steps::with_positions_closed(*fewer, family, dropped, 1))) return;
      }
    }
  });
}

}  // namespace simcheck::detail::shrink::plans
