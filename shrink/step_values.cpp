#include <algorithm>
#include <set>

#include <simcheck/shrink/edits.hpp>
#include <simcheck/shrink/passes.hpp>

// Passes that simplify what steps hold: arguments, choices and times.
namespace simcheck::detail::shrink {
namespace {

std::vector<Word> numbered_arguments(const std::vector<run::RecordedStep>& steps) {
  std::vector<Word> words;
  std::set<std::uint64_t> seen;
  for (const run::RecordedStep& step : steps) {
    for (const Word argument : step.action.arguments) {
      if (argument.suffix() && seen.insert(argument.key()).second) words.push_back(argument);
    }
  }
  return words;
}

void simplify_choice(Gate& gate, std::size_t step, std::size_t index) {
  run::Record candidate = gate.best();
  std::vector<run::Choice>& choices = candidate.steps[step].choices;
  const run::Choice choice = choices[index];
  choices.erase(choices.begin() + std::ptrdiff_t(index));
  if (gate.offer(candidate)) return;

  choices.insert(choices.begin() + std::ptrdiff_t(index), choice);
  approach(choice.value, 0, [&](base::Int128 value) {
    choices[index].value = static_cast<std::int64_t>(value);
    return value != 0 && gate.offer(candidate);
  });
}

/// Closes the gap in time before a step, bringing all later steps forward with it.
void close_gap_before(Gate& gate, std::size_t index) {
  const run::Record base = gate.best();
  const base::Int128 time = base.steps[index].time.value_or(0);
  approach(time, index == 0 ? 0 : base.steps[index - 1].time.value_or(0), [&](base::Int128 sooner) {
    run::Record candidate = base;
    for (std::size_t i = index; i < candidate.steps.size(); ++i) {
      std::optional<Ticks>& hint = candidate.steps[i].time;
      hint = static_cast<Ticks>(hint.value_or(0) - (time - sooner));
    }
    return gate.offer(candidate);
  });
}

/// Gives a step another argument, and its effects too, and deletes each earlier step in turn.
bool substitute(Gate& gate, std::size_t index, std::size_t place, Word word) {
  const Word old = gate.steps()[index].action.arguments[place];
  if (!old.suffix() || old == word || old.stem() != word.stem()) return false;
  run::Record changed = gate.best();
  for (run::RecordedStep& step : changed.steps) {
    if (step.id != index + 1 && step.cause != index + 1) continue;
    std::ranges::replace(step.action.arguments, old, word);
  }
  prefer_newest(changed.steps[index]);
  for (std::size_t deleted = 0; deleted < index; ++deleted) {
    if (gate.offer(without(changed, [deleted](std::size_t i) { return i == deleted; })))
      return true;
  }
  return false;
}

}  // namespace

void renumber_arguments(Gate& gate) {
  // Moving the story onto the first nodes or tasks lets the plan do without the others.
  constexpr std::uint64_t first_few = 8;
  for (const Word word : numbered_arguments(gate.steps())) {
    for (std::uint64_t number = 0; number < std::min(word.suffix().value(), first_few); ++number) {
      run::Record candidate = gate.best();
      swap_arguments(candidate, word,
                     Word::intern(std::string(word.stem()) + std::to_string(number)));
      if (gate.offer(candidate)) break;
    }
  }
}

void recast_actors(Gate& gate) {
  // The second half of a story is often shorter if another actor plays its part: one who is
  // already in the right state, and needs none of the steps that put the first there.
  constexpr std::size_t most_actors = 8;
  std::vector<Word> actors;
  for (const run::RecordedStep& step : gate.steps()) {
    const Word actor = step.action.actor;
    if (actor.suffix() && std::ranges::count(actors, actor) == 0) actors.push_back(actor);
  }
  if (actors.size() > most_actors) return;
  for (std::size_t from = 1; from < std::min(gate.steps().size(), pair_reach); ++from) {
    for (const Word other : actors) {
      const Word actor = from < gate.steps().size() ? gate.steps()[from].action.actor : other;
      if (actor == other || actor.stem() != other.stem()) continue;
      run::Record candidate = gate.best();
      swap_arguments(candidate, actor, other);
      std::copy_n(gate.steps().begin(), from, candidate.steps.begin());
      if (!gate.offer(candidate))
        gate.offer(without(candidate, [from](std::size_t i) { return i + 1 == from; }));
    }
  }
}

void substitute_steps(Gate& gate) {
  // What two steps bring about, such as news that comes by way of a third party, one step with
  // another sender or receiver often brings about alone.
  constexpr std::size_t most_words = 8;
  const std::vector<Word> words = numbered_arguments(gate.steps());
  if (words.size() > most_words || gate.steps().size() > pair_reach) return;
  for (std::size_t step = 0; step < gate.steps().size(); ++step) {
    for (std::size_t place = 0; place < Action::max_arguments; ++place) {
      for (const Word word : words) {
        if (substitute(gate, step, place, word)) return;
      }
    }
  }
}

void simplify_choices(Gate& gate) {
  if (gate.size().choices == 0) return;
  run::Record plain = gate.best();
  for (run::RecordedStep& step : plain.steps) step.choices.clear();
  gate.offer(plain);

  for (std::size_t step = 0; step < gate.steps().size(); ++step) {
    for (std::size_t index = gate.steps()[step].choices.size(); index-- > 0;) {
      if (step < gate.steps().size() && index < gate.steps()[step].choices.size()) {
        simplify_choice(gate, step, index);
      }
    }
  }
}

void simplify_times(Gate& gate) {
  if (gate.size().times == 0) return;
  run::Record hasty = gate.best();
  for (run::RecordedStep& step : hasty.steps) step.time = 0;
  gate.offer(hasty);

  for (std::size_t i = 0; i < gate.steps().size(); ++i) close_gap_before(gate, i);
}

}  // namespace simcheck::detail::shrink
