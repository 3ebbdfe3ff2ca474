#include <algorithm>
#include <map>

#include <simcheck/shrink/gate/approach.hpp>
#include <simcheck/shrink/steps/edits.hpp>
#include <simcheck/shrink/steps/passes.hpp>

namespace simcheck::detail::shrink::steps {
namespace {

/// Deletes in turn each group of steps that share a key, the largest first.
void delete_groups_by(gate::Gate& gate, std::uint64_t (*key_of_group)(const Action&)) {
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

/// Whether the two would be the same line of a file. Steps that choose or that have like actions
/// beside them never count, which errs on the side of trying a candidate.
bool are_the_same_line(const run::RecordedStep& one, const run::RecordedStep& other) {
  return one.action.is_like(other.action) && one.time == other.time && one.rank == 0 &&
         other.rank == 0 && one.choices.empty() && other.choices.empty();
}

/// Whether the steps in [begin, end) are repeated right after it. Deleting either copy then gives
/// the same record. A long failure is often one thing done over and over, and this keeps the
/// candidates for it to a few, where they would be as many as its steps.
bool is_repeated(const run::Record& record, std::size_t begin, std::size_t end) {
  const std::size_t last = end + (end - begin);
  if (last > record.steps.size() || (record.loop > begin && record.loop < last)) return false;
  const auto at = [&](std::size_t i) { return record.steps.begin() + std::ptrdiff_t(i); };
  return std::equal(at(begin), at(end), at(end), are_the_same_line);
}

/// Deletes a step together with all that it caused. Left in the record, those would be matched with
/// like actions that have other causes.
run::Record without_effects(const run::Record& record, std::size_t index) {
  std::vector<bool> doomed(record.steps.size());
  doomed[index] = true;
  doomed = with_effects(record, std::move(doomed));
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

void delete_each(gate::Gate& gate, run::Record (*edit)(const run::Record&, std::size_t)) {
  for (std::size_t i = gate.steps().size(); i-- > 0;) {
    if (i < gate.steps().size() && !is_repeated(gate.best(), i, i + 1)) {
      gate.offer(edit(gate.best(), i));
    }
  }
}

}  // namespace

void keep_only_faults(gate::Gate& gate) {
  if (gate.offer(without(gate.best(), [](std::size_t /*i*/) { return true; }))) return;
  gate.offer(without(gate.best(), [&](std::size_t i) { return !gate.steps()[i].action.fault; }));
}

void delete_groups(gate::Gate& gate) {
  delete_groups_by(gate, [](const Action& action) { return action.actor.key(); });
  delete_groups_by(gate, [](const Action& action) { return action.verb.key(); });
  delete_groups_by(gate, [](const Action& action) { return action.key(); });
}

void delete_runs(gate::Gate& gate) {
  gate::for_each_chunk(
      [&gate] { return gate.steps().size(); },
      [&gate](std::size_t begin, std::size_t end) {
        if (is_repeated(gate.best(), begin, end)) return;
        gate.offer(without(gate.best(), [&](std::size_t i) { return begin <= i && i < end; }));
      });
}

void delete_single_steps(gate::Gate& gate) {
  for (const auto edit : {without_effects, without_cause, without_line}) delete_each(gate, edit);
}

void delete_lines(gate::Gate& gate) { delete_each(gate, without_line); }

void delete_pairs(gate::Gate& gate) {
  for (std::size_t gap = 1; gap <= pair_reach; ++gap) {
    for (std::size_t first = 0; first + gap < gate.steps().size(); ++first) {
      const std::size_t last = first + gap;
      const auto is_either = [&](std::size_t i) { return i == first || i == last; };
      const auto is_between = [&](std::size_t i) { return first <= i && i <= last; };
      if (first > 0 && is_repeated(gate.best(), first - 1, first) &&
          is_repeated(gate.best(), last - 1, last)) {
        continue;
      }
      if (!gate.offer(without(gate.best(), is_either)))
        gate.offer(without(gate.best(), is_between));
    }
  }
}

}  // namespace simcheck::detail::shrink::steps
