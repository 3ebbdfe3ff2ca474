#include <array>
#include <span>
#include <utility>

#include <simcheck/shrink/choices/passes.hpp>
#include <simcheck/shrink/gate/gate.hpp>
#include <simcheck/shrink/plans/passes.hpp>
#include <simcheck/shrink/shrink.hpp>
#include <simcheck/shrink/steps/passes.hpp>

namespace simcheck::detail::shrink {
namespace {

using gate::Gate;
using Pass = void (*)(Gate&);

struct Tier {
  std::vector<Pass> passes;
  bool quadratic = false;  // Its passes try pairs of steps or of values.
};

/// The first tier takes away whole groups of steps or values with a candidate. It does most of the
/// work, and is all that there may be time for when a candidate runs a real program. The second
/// takes one thing at a time, and the later ones search among pairs.
const std::array<Tier, 6> tiers = {{
    {{steps::keep_only_faults, choices::reset_all_choices, steps::delete_groups,
      steps::gather_turns, steps::delete_runs, steps::join_turns, plans::take_generated_plans,
      plans::delete_elements, choices::delete_items, choices::delete_answers,
      choices::replace_by_descendants}},
    {{steps::take_newest, steps::renumber_actors, choices::reset_parts,
      choices::simplify_duplicates, choices::shift_numbers, choices::simplify_parts,
      plans::lower_ids, choices::sort_items, steps::delete_single_steps}},
    {{plans::drop_participants, steps::delete_pairs, choices::join_lists, choices::move_amounts,
      choices::delete_and_renumber, choices::delete_answer_spans, choices::delete_item_pairs,
      choices::lower_pairs, choices::swap_parts, steps::move_steps, steps::recast_actors,
      steps::substitute_steps, plans::plan_for_earlier_steps, plans::trade_faults_for_elements},
     true},
    {{choices::search_small_numbers, choices::rotate_subtrees}, true},
    {{steps::simplify_times}},
    {{steps::drop_epochs}, true},
}};

/// Each candidate costs as much as the record is long, so a record that is mostly its calm tail
/// gets only what makes it true that no one step or plan element can go.
const std::array<Tier, 1> tiers_for_long_tails = {
    {{{steps::delete_lines, plans::take_generated_plans, plans::delete_elements,
       choices::delete_items}}}};

/// The failures of safety in the project's models shrink to under 30 steps, and those of liveness
/// have tails of some hundreds. This lies between.
constexpr std::size_t long_tail = 100;

/// Pairs of steps cost about 200 candidates for each step, and so at this length ten million
/// replayed steps, or some seconds. Nobody reads a longer record step by step.
constexpr std::size_t most_steps_for_pairs = 200;

/// Numbers can creep down a little in each round for as long as they are large. After this many
/// rounds in which nothing was removed, such gains no longer start the tiers again. The public
/// shrinking challenges need under half as many.
constexpr int most_rounds_without_removal = 48;

/// Runs the tiers of passes over one gate.
class Ladder {
 public:
  explicit Ladder(Gate& gate) : gate_(&gate) {}

  /// Says whether the tier gained enough to start again from the first.
  bool run(const Tier& tier) {
    if (tier.quadratic && gate_->steps().size() > most_steps_for_pairs) return false;
    const gate::RecordSize before = gate_->size();
    bool cut_short = false;
    for (const Pass pass : tier.passes) cut_short |= !gate_->run_pass(pass);
    complete_ = complete_ && (tier.quadratic || !cut_short);
    if (gate_->size() == before) return false;
    if (cut_short && !gate::is_clear_gain(gate_->size().weight(), before.weight())) return false;
    rounds_without_removal_ =
        gate_->size().counts() == before.counts() ? rounds_without_removal_ + 1 : 0;
    return rounds_without_removal_ <= most_rounds_without_removal;
  }

  void exhaust(std::span<const Tier> ladder) {
    for (std::size_t tier = 0; tier < ladder.size();) {
      if (tier == 0) complete_ = true;
      tier = run(ladder[tier]) ? 0 : tier + 1;
    }
  }

  /// Whether every single step and value was tried in the last round.
  [[nodiscard]] bool complete() const { return complete_; }

 private:
  Gate* gate_;
  int rounds_without_removal_ = 0;
  bool complete_ = true;
};

/// A failure of liveness comes at the end of a long calm tail, which grows back whatever is deleted
/// from it, by a little more or less. That noise would hide every real gain. So this shrinks the
/// *head*, the steps that lead to the tail, and counts the tail only against `longest`.
///
/// Returns the whole of the best run, if it has a long tail.
std::optional<run::Record> shrink_head(const Gate& whole, std::size_t longest,
                                       std::uint64_t& candidates) {
  const Runner& run = whole.task().run;
  gate::Task task = whole.task();
  task.run = [&](const run::Record& head, std::optional<std::uint64_t> /*max_steps*/) {
    ++candidates;
    std::optional<run::Record> happened = run(head, longest);
    if (happened && happened->steps.size() > head.steps.size()) {
      happened->steps.resize(head.steps.size());
    }
    return happened;
  };
  Gate gate(whole.best(), std::move(task));
  Ladder ladder(gate);
  ladder.run(tiers[0]);
  if (gate.steps().size() + long_tail > whole.steps().size()) return std::nullopt;
  try {
    ladder.exhaust(tiers);
  } catch (const gate::OutOfBudget&) {  // NOLINT(bugprone-empty-catch)
    // The best head so far still counts, and the caller's gate will throw this again.
  }
  std::optional<run::Record> best = run(gate.best(), longest);
  const bool fails_alike = best && best->failure && best->failure->is_like(*gate.best().failure);
  return fails_alike && gate.steps().size() + long_tail <= best->steps.size() ? best : std::nullopt;
}

}  // namespace

Shrunk shrink(run::Record failing, const fields::Shape& plan_shape, const Runner& run,
              const std::function<bool()>& out_of_budget, const GeneratedPlans& generated_plans) {
  Gate gate(std::move(failing), {&plan_shape, run, out_of_budget, generated_plans});
  const gate::RecordSize original = gate.size();
  Ladder ladder(gate);
  std::uint64_t heads = 0;
  bool in_budget = true;
  try {
    ladder.run(tiers[0]);
    std::optional<run::Record> tailed;
    if (gate.steps().size() > long_tail && !gate.best().loop && gate.size().preemptions == 0) {
      tailed = shrink_head(gate, original.steps, heads);
    }
    if (tailed && gate::size_of(*tailed, plan_shape) < original) gate.restart_from(*tailed);
    if (tailed) ladder.exhaust(tiers_for_long_tails);
    if (!tailed || gate.steps().size() <= long_tail) ladder.exhaust(tiers);
  } catch (const gate::OutOfBudget&) {
    in_budget = false;
  }
  return {gate.best(), gate.others(), gate.candidates() + heads, in_budget && ladder.complete()};
}

}  // namespace simcheck::detail::shrink
