#include <algorithm>
#include <map>

#include <simcheck/shrink/steps/edits.hpp>
#include <simcheck/shrink/steps/passes.hpp>

// A *turn* is a stretch of steps by one actor.
namespace simcheck::detail::shrink::steps {
namespace {

/// The times stay where they were, or those of the steps moved forward would delay the rest.
run::Record with_times_of(const run::Record& original, run::Record reordered) {
  for (std::size_t i = 0; i < original.steps.size(); ++i) {
    reordered.steps[i].time = original.steps[i].time;
  }
  return reordered;
}

/// The record with the steps in [first, middle) and those in [middle, last) exchanged.
run::Record rotated(const run::Record& record, std::size_t first, std::size_t middle,
                    std::size_t last) {
  run::Record result = record;
  const auto at = [&](std::size_t i) { return result.steps.begin() + std::ptrdiff_t(i); };
  std::rotate(at(first), at(middle), at(last));
  return with_times_of(record, std::move(result));
}

/// From `first` on, each actor takes one turn, in the order in which they next act.
run::Record gathered(const run::Record& record, std::size_t first) {
  std::map<std::uint64_t, std::vector<const run::RecordedStep*>> turns;
  std::vector<std::uint64_t> order;
  for (std::size_t i = first; i < record.steps.size(); ++i) {
    const std::uint64_t actor = record.steps[i].action.actor.key();
    if (!turns.contains(actor)) order.push_back(actor);
    turns[actor].push_back(&record.steps[i]);
  }
  run::Record result = without(record, [first](std::size_t i) { return i >= first; });
  for (const std::uint64_t actor : order) {
    for (const run::RecordedStep* step : turns[actor]) result.steps.push_back(*step);
  }
  return with_times_of(record, std::move(result));
}

std::size_t end_of_turn(const std::vector<run::RecordedStep>& steps, std::size_t index) {
  const Word actor = steps[index].action.actor;
  while (index < steps.size() && steps[index].action.actor == actor) ++index;
  return index;
}

/// Tries to join the turn that starts at `begin` to its actor's next, at either's place.
bool join_to_next_turn(gate::Gate& gate, std::size_t begin) {
  const std::vector<run::RecordedStep>& steps = gate.steps();
  const std::size_t end = end_of_turn(steps, begin);
  std::size_t next = end;
  while (next < steps.size() && steps[next].action.actor != steps[begin].action.actor) ++next;
  if (next == steps.size()) return false;
  return gate.offer(rotated(gate.best(), end, next, end_of_turn(steps, next))) ||
         gate.offer(rotated(gate.best(), begin, end, next));
}

/// Tries to let the interrupted actor run on, by repeating its last step until it cannot.
bool finish_turn_before(gate::Gate& gate, std::size_t index) {
  // Replay skips the spare copies, so this only has to exceed most turns between two waits.
  constexpr std::size_t longest_turn = 64;
  if (index == 0 || index >= gate.steps().size() || !gate.steps()[index].preempts) return false;
  run::Record candidate = gate.best();
  const run::RecordedStep again{.action = candidate.steps[index - 1].action};
  candidate.steps.insert(candidate.steps.begin() + std::ptrdiff_t(index), longest_turn, again);
  return gate.offer(candidate);
}

}  // namespace

void gather_turns(gate::Gate& gate) {
  // From the front, since the first success removes every later preemption.
  for (std::size_t first = 0; first < gate.steps().size() && gate.size().preemptions > 0; ++first) {
    const bool starts_turn =
        first == 0 || gate.steps()[first].action.actor != gate.steps()[first - 1].action.actor;
    if (starts_turn && gate.offer(gathered(gate.best(), first))) return;
  }
}

void join_turns(gate::Gate& gate) {
  for (std::size_t begin = 0; begin < gate.steps().size() && gate.size().preemptions > 0;) {
    if (join_to_next_turn(gate, begin)) continue;
    const std::size_t end = end_of_turn(gate.steps(), begin);
    if (!finish_turn_before(gate, end)) begin = end;
  }
}

void move_steps(gate::Gate& gate) {
  for (std::size_t gap = pair_reach; gap > 0; --gap) {
    for (std::size_t first = 0; first + gap < gate.steps().size(); ++first) {
      const std::size_t last = first + gap;
      if (gate.offer(rotated(gate.best(), first, last, last + 1))) continue;
      gate.offer(rotated(gate.best(), first, first + 1, last + 1));
    }
  }
}

void take_newest(gate::Gate& gate) {
  run::Record all_newest = gate.best();
  std::ranges::for_each(all_newest.steps, prefer_newest);
  gate.offer(all_newest);

  for (std::size_t i = 0; i < gate.steps().size(); ++i) {
    if (gate.steps()[i].rank == 0) continue;
    run::Record candidate = gate.best();
    prefer_newest(candidate.steps[i]);
    if (gate.offer(candidate)) continue;
    candidate.steps[i].rank = gate.steps()[i].rank + 1;
    gate.offer(candidate);
  }
}

}  // namespace simcheck::detail::shrink::steps
