#include <algorithm>

#include <simcheck/shrink/steps/edits.hpp>
#include <simcheck/shrink/steps/passes.hpp>

namespace simcheck::detail::shrink::steps {
namespace {

/// Each member of a family is tried against this many others, the first that the steps name. The
/// cost grows with their square, and a minimal failure seldom involves more than five.
constexpr std::size_t most_stand_ins = 8;

std::span<const Word> stand_ins(const Family& family) {
  return std::span(family.members).first(std::min(family.members.size(), most_stand_ins));
}

/// Gives a step another argument, and its effects too, and deletes each earlier step in turn.
bool substitute(gate::Gate& gate, std::size_t index, Word old, Word word) {
  run::Record changed = gate.best();
  for (run::RecordedStep& step : changed.steps) {
    if (step.id != index + 1 && step.cause != index + 1) continue;
    std::ranges::replace(step.action.arguments, old, word);
  }
  prefer_newest(changed.steps[index]);
  for (std::size_t deleted = index - std::min(index, pair_reach); deleted < index; ++deleted) {
    if (gate.offer(without(changed, [deleted](std::size_t i) { return i == deleted; })))
      return true;
  }
  return false;
}

}  // namespace

void renumber_actors(gate::Gate& gate) {
  for (const Family& family : families_in(gate.steps())) {
    for (const Word word : family.members) {
      const std::uint64_t lower = std::min<std::uint64_t>(word.suffix().value(), most_stand_ins);
      for (std::uint64_t number = 0; number < lower; ++number) {
        run::Record candidate = gate.best();
        swap_arguments(candidate.steps, word, family.member(number));
        if (gate.offer(candidate)) break;
      }
    }
  }
}

void recast_actors(gate::Gate& gate) {
  for (const Family& family : families_in(gate.steps())) {
    for (std::size_t from = 1; from < gate.steps().size(); ++from) {
      for (const Word other : stand_ins(family)) {
        const Word actor = from < gate.steps().size() ? gate.steps()[from].action.actor : other;
        if (actor == other || !family.has(actor)) continue;
        run::Record candidate = gate.best();
        swap_arguments(std::span(candidate.steps).subspan(from), actor, other);
        if (gate.offer(candidate)) continue;
        gate.offer(without(candidate, [from](std::size_t i) { return i + 1 == from; }));
      }
    }
  }
}

void substitute_steps(gate::Gate& gate) {
  for (const Family& family : families_in(gate.steps())) {
    for (std::size_t step = 0; step < gate.steps().size(); ++step) {
      const Action action = gate.steps()[step].action;
      for (const Word old : action.arguments) {
        for (const Word word : stand_ins(family)) {
          if (family.has(old) && old != word && substitute(gate, step, old, word)) return;
        }
      }
    }
  }
}

}  // namespace simcheck::detail::shrink::steps
