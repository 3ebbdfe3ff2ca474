#include <algorithm>

#include <simcheck/shrink/edits.hpp>
#include <simcheck/shrink/passes.hpp>

// Passes that change which step comes when.
namespace simcheck::detail::shrink {
namespace {

/// The record with the steps in [first, middle) and those in [middle, last) exchanged.
run::Record rotated(run::Record record, std::size_t first, std::size_t middle, std::size_t last) {
  const auto at = [&](std::size_t i) { return record.steps.begin() + std::ptrdiff_t(i); };
  // The times stay where they were, or those of the steps moved forward would delay the rest.
  std::vector<std::optional<Ticks>> times;
  for (std::size_t i = first; i < last; ++i) times.push_back(record.steps[i].time);
  std::rotate(at(first), at(middle), at(last));
  for (std::size_t i = first; i < last; ++i) record.steps[i].time = times[i - first];
  return record;
}

/// The end of the turn, a stretch of one actor's steps, that includes step `index`.
std::size_t end_of_turn(const std::vector<run::RecordedStep>& steps, std::size_t index) {
  const Word actor = steps[index].action.actor;
  while (index < steps.size() && steps[index].action.actor == actor) ++index;
  return index;
}

/// Tries to join the turn that starts at `begin` to its actor's next, at either's place.
bool join_to_next_turn(Gate& gate, std::size_t begin) {
  const std::vector<run::RecordedStep>& steps = gate.steps();
  const std::size_t end = end_of_turn(steps, begin);
  std::size_t next = end;
  while (next < steps.size() && steps[next].action.actor != steps[begin].action.actor) ++next;
  if (next == steps.size()) return false;
  return gate.offer(rotated(gate.best(), end, next, end_of_turn(steps, next))) ||
         gate.offer(rotated(gate.best(), begin, end, next));
}

/// Tries to let the interrupted task run on, by repeating its last step until it cannot.
bool finish_turn_before(Gate& gate, std::size_t index) {
  constexpr std::size_t longest_turn = 64;
  if (index == 0 || index >= gate.steps().size() || !gate.steps()[index].preempts) return false;
  run::Record candidate = gate.best();
  const run::RecordedStep again{.action = candidate.steps[index - 1].action};
  candidate.steps.insert(candidate.steps.begin() + std::ptrdiff_t(index), longest_turn, again);
  return gate.offer(candidate);
}

}  // namespace

void join_turns(Gate& gate) {
  for (std::size_t begin = 0; begin < gate.steps().size() && gate.size().preemptions > 0;) {
    if (join_to_next_turn(gate, begin)) continue;
    const std::size_t end = end_of_turn(gate.steps(), begin);
    if (!finish_turn_before(gate, end)) begin = end;
  }
}

void move_steps(Gate& gate) {
  for (std::size_t gap = pair_reach; gap > 0; --gap) {
    for (std::size_t first = 0; first + gap < gate.steps().size(); ++first) {
      const std::size_t last = first + gap;
      if (gate.offer(rotated(gate.best(), first, last, last + 1))) continue;
      gate.offer(rotated(gate.best(), first, first + 1, last + 1));
    }
  }
}

void take_newest(Gate& gate) {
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

}  // namespace simcheck::detail::shrink
