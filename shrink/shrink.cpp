#include <array>
#include <span>
#include <utility>

#include <simcheck/shrink/gate.hpp>
#include <simcheck/shrink/passes.hpp>
#include <simcheck/shrink/shrink.hpp>

namespace simcheck::detail::shrink {
namespace {

using Pass = void (*)(Gate&);

/// Cheap passes come first, so that the quadratic ones see short records.
const std::array<std::vector<Pass>, 4> tiers = {{
    {keep_only_faults, delete_groups, delete_runs, delete_plan_elements, join_turns},
    {take_newest, renumber_arguments, simplify_choices, simplify_plan_values, delete_single_steps},
    {drop_participants, delete_pairs, delete_plan_pairs, move_steps, recast_actors,
     substitute_steps, plan_for_earlier_steps, trade_faults_for_elements},
    {simplify_times},
}};

/// Each candidate costs as much as the record is long, so a record that is mostly its calm tail
/// gets only what makes it true that no one step or plan element can go.
const std::array<std::vector<Pass>, 1> tiers_for_long_tails = {
    {{delete_lines, delete_plan_elements}}};

constexpr std::size_t long_tail = 100;

/// Runs a tier, and says whether it made the record smaller.
bool improves(const std::vector<Pass>& tier, Gate& gate) {
  const std::uint64_t before = gate.accepted();
  for (const Pass pass : tier) pass(gate);
  return gate.accepted() != before;
}

void exhaust(std::span<const std::vector<Pass>> ladder, Gate& gate) {
  for (std::size_t tier = 0; tier < ladder.size();) {
    tier = improves(ladder[tier], gate) ? 0 : tier + 1;
  }
}

/// A failure of liveness comes at the end of a long calm tail, which grows back whatever is deleted
/// from it, by a little more or less. That noise would hide every real gain. So this shrinks the
/// *head*, the steps that lead to the tail, and counts the tail only against `longest`.
///
/// Returns the whole of the best run, if it has a long tail.
std::optional<run::Record> shrink_head(const Gate& whole, std::size_t longest, const Runner& run,
                                       const std::function<bool()>& out_of_budget,
                                       std::uint64_t& candidates) {
  const Runner run_head = [&](const run::Record& head, std::optional<std::uint64_t> /*max_steps*/) {
    ++candidates;
    std::optional<run::Record> happened = run(head, longest);
    if (happened && happened->steps.size() > head.steps.size())
      happened->steps.resize(head.steps.size());
    return happened;
  };
  Gate gate(whole.best(), whole.plan_shape(), run_head, out_of_budget);
  improves(tiers[0], gate);
  if (gate.steps().size() + long_tail > whole.steps().size()) return std::nullopt;
  try {
    exhaust(tiers, gate);
  } catch (const OutOfBudget&) {  // NOLINT(bugprone-empty-catch)
    // The best head so far still counts, and the caller's gate will throw this again.
  }
  std::optional<run::Record> best = run(gate.best(), longest);
  const bool fails_alike = best && best->failure && best->failure->is_like(*gate.best().failure);
  return fails_alike && gate.steps().size() + long_tail <= best->steps.size() ? best : std::nullopt;
}

}  // namespace

Shrunk shrink(run::Record failing, const fields::Shape& plan_shape, const Runner& run,
              const std::function<bool()>& out_of_budget) {
  const RecordSize original = size_of(failing, plan_shape);
  Gate gate(std::move(failing), plan_shape, run, out_of_budget);
  std::uint64_t heads = 0;
  bool minimal = true;
  try {
    improves(tiers[0], gate);
    std::optional<run::Record> tailed;
    if (gate.steps().size() > long_tail && !gate.best().loop && gate.size().preemptions == 0) {
      tailed = shrink_head(gate, original.steps, run, out_of_budget, heads);
    }
    if (tailed && size_of(*tailed, plan_shape) < original) gate.restart_from(*tailed);
    if (tailed) exhaust(tiers_for_long_tails, gate);
    if (!tailed || gate.steps().size() <= long_tail) exhaust(tiers, gate);
  } catch (const OutOfBudget&) {
    minimal = false;
  }
  Shrunk shrunk = gate.result(minimal);
  shrunk.candidates += heads;
  return shrunk;
}

}  // namespace simcheck::detail::shrink
