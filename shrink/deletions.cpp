#include <algorithm>
#include <bit>
#include <map>

#include <simcheck/shrink/edits.hpp>
#include <simcheck/shrink/passes.hpp>

// Passes that delete steps. Replay skips whatever depended on them, so one deletion often takes
// many steps with it.
namespace simcheck::detail::shrink {
namespace {

/// Deletes in turn each group of steps that share a key, the largest first.
void delete_groups_by(Gate& gate, std::uint64_t (*key_of_group)(const Action&)) {
  std::map<std::uint64_t, std::size_t> sizes;
  for (const run::RecordedStep& step : gate.steps()) ++sizes[key_of_group(step.action)];
  std::multimap<std::size_t, std::uint64_t, std::greater<>> groups;
  for (const auto& [key, size] : sizes) {
    if (size > 1) groups.emplace(size, key);
  }
  for (const auto& group : groups) {
    gate.offer(without(gate.best(), [&](std::size_t i) {
      return key_of_group(gate.steps()[i].action) == group.second;
    }));
  }
}

/// Deletes a step together with all that it caused, which would else take like actions' places.
run::Record without_effects(const run::Record& record, std::size_t index) {
  std::vector<bool> doomed(record.steps.size());
  doomed[index] = true;
  for (std::size_t i = index + 1; i < record.steps.size(); ++i) {
    const std::uint32_t cause = record.steps[i].cause.value_or(0);
    doomed[i] = cause != 0 && cause <= i && doomed[cause - 1];
  }
  return without(record, [&doomed](std::size_t i) { return doomed[i]; });
}

/// Deletes a step, and has those that it caused make do with the newest like action.
run::Record without_cause(const run::Record& record, std::size_t index) {
  run::Record rest = without(record, [index](std::size_t i) { return i == index; });
  for (run::RecordedStep& step : rest.steps) {
    if (step.cause == record.steps[index].id) prefer_newest(step);
  }
  return rest;
}

/// Deletes a step as someone who edits the file would, which names only the causes that it needs.
run::Record without_line(const run::Record& record, std::size_t index) {
  run::Record rest = without(record, [index](std::size_t i) { return i == index; });
  for (run::RecordedStep& step : rest.steps) {
    if (step.rank == 0) step.cause.reset();
  }
  return rest;
}

void delete_each(Gate& gate, run::Record (*edit)(const run::Record&, std::size_t)) {
  for (std::size_t i = gate.steps().size(); i-- > 0;) {
    if (i < gate.steps().size()) gate.offer(edit(gate.best(), i));
  }
}

}  // namespace

void keep_only_faults(Gate& gate) {
  if (gate.offer(without(gate.best(), [](std::size_t /*i*/) { return true; }))) return;
  gate.offer(without(gate.best(), [&](std::size_t i) { return !gate.steps()[i].action.fault; }));
}

void delete_groups(Gate& gate) {
  delete_groups_by(gate, [](const Action& action) { return action.actor.key(); });
  delete_groups_by(gate, [](const Action& action) { return action.verb.key(); });
  delete_groups_by(gate, [](const Action& action) { return action.key(); });
}

void delete_runs(Gate& gate) {
  // From the end, so that the first candidate of each length cuts the tail.
  for (std::size_t length = std::bit_floor(gate.steps().size()); length > 0; length /= 2) {
    for (std::size_t end = gate.steps().size(); end > 0;) {
      const std::size_t begin = end - std::min(end, length);
      gate.offer(without(gate.best(), [&](std::size_t i) { return begin <= i && i < end; }));
      end = std::min(begin, gate.steps().size());
    }
  }
}

void delete_single_steps(Gate& gate) {
  for (const auto edit : {without_effects, without_cause, without_line}) delete_each(gate, edit);
}

void delete_lines(Gate& gate) { delete_each(gate, without_line); }

void delete_pairs(Gate& gate) {
  for (std::size_t gap = 1; gap <= pair_reach; ++gap) {
    for (std::size_t first = 0; first + gap < gate.steps().size(); ++first) {
      const std::size_t last = first + gap;
      if (gate.offer(
              without(gate.best(), [&](std::size_t i) { return i == first || i == last; }))) {
        continue;
      }
      // One round of a protocol can often go whole, though no part of it can.
      gate.offer(without(gate.best(), [&](std::size_t i) { return first <= i && i <= last; }));
    }
  }
}

}  // namespace simcheck::detail::shrink
