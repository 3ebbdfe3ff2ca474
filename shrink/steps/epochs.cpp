#include <algorithm>
#include <array>
#include <span>

#include <simcheck/core/kernel/run/recast.hpp>
#include <simcheck/shrink/steps/edits.hpp>
#include <simcheck/shrink/steps/passes.hpp>

// The steps of a spare round are mingled with others, and without it each later part may fall to
// any actor. That is too many candidates to list, so this pass samples them, from a fixed seed. A
// candidate keeps the kinds of step in their order, and leaves the actors to replay.
namespace simcheck::detail::shrink::steps {
namespace {

/// These and the odds below were tuned on twenty failures of Viewstamped Replication.
/// With 15 steps this is some 34,000 candidates, or about a second.
constexpr std::size_t candidates_by_steps_squared = 150;
constexpr std::size_t most_candidates = 40'000;

/// A round of a protocol needs actors whose steps cause one another's, and there must be room for
/// two rounds.
bool may_have_a_spare_round(const std::vector<run::RecordedStep>& steps) {
  constexpr std::ptrdiff_t least_exchanges = 6;
  const auto is_an_exchange = [&steps](const run::RecordedStep& step) {
    const std::uint32_t cause = step.cause.value_or(0);
    return cause != 0 && cause <= steps.size() && step.action.actor.suffix() &&
           steps[cause - 1].action.actor != step.action.actor;
  };
  return steps.size() <= pair_reach &&
         std::ranges::count_if(steps, is_an_exchange) >= least_exchanges;
}

/// A stretch of steps, or one to three from anywhere, mostly one.
std::vector<bool> pick_doomed(Random& random, std::size_t steps) {
  std::vector<bool> doomed(steps);
  const std::size_t first = random.below(steps);
  const std::size_t length = random.below(4) == 0 ? 1 + random.below(steps / 2) : 1;
  for (std::size_t i = first; i < std::min(steps, first + length); ++i) doomed[i] = true;
  for (int more = 0; more < 2 && random.below(3) == 0; ++more) doomed[random.below(steps)] = true;
  return doomed;
}

/// Gives each actor's part to another, the same one throughout.
void shuffle_actors(std::span<run::RecordedStep> steps, const std::vector<Family>& families,
                    Random& random) {
  for (const Family& family : families) {
    for (std::size_t left = family.members.size(); left > 1 && !family.stem.empty(); --left) {
      swap_arguments(steps, family.members[left - 1], family.members[random.below(left)]);
    }
  }
}

run::Record sample_candidate(const run::Record& record, const std::vector<Family>& families,
                             Random& random) {
  const std::vector<bool> doomed = pick_doomed(random, record.steps.size());
  run::Record candidate = without(record, [&doomed](std::size_t i) { return doomed[i]; });
  const std::span<run::RecordedStep> steps = candidate.steps;
  const auto gap = static_cast<std::size_t>(std::ranges::find(doomed, true) - doomed.begin());

  // The later rounds move on to other actors, and the earlier ones may have to prepare those.
  if (random.below(2) == 0) {
    shuffle_actors(steps.subspan(gap - std::min(gap, random.below(3))), families, random);
  }
  if (random.below(2) == 0) {
    shuffle_actors(steps.subspan(gap + random.below(steps.size() - gap + 1)), families, random);
  }
  const bool from_the_start = random.below(3) == 0;
  if (from_the_start) shuffle_actors(steps.first(gap), families, random);

  // Other actors may need their steps in a slightly different order, most likely after the gap.
  if (random.below(2) == 0) {
    const std::size_t from = random.below(4) == 0 ? 0 : std::min(gap, steps.size() - 2);
    const std::size_t first = from + random.below(steps.size() - 1 - from);
    std::swap(steps[first], steps[first + 1]);
  }

  // One step in `odds` is recast even if it could be taken. The steps that depend on it then follow
  // of necessity.
  constexpr std::array<std::uint64_t, 3> all_odds = {1, 4, 16};
  const std::uint64_t odds = all_odds[random.below(all_odds.size())];
  for (run::RecordedStep& step : steps.subspan(from_the_start ? 0 : gap)) {
    const bool even_if_enabled = random.below(odds) == 0;
    prefer_newest(step);
    run::ask_for_recasting(step, static_cast<std::uint32_t>(random.next()), even_if_enabled);
  }
  return candidate;
}

}  // namespace

void drop_epochs(gate::Gate& gate) {
  if (gate.best().loop || !may_have_a_spare_round(gate.steps())) return;
  const std::size_t steps = gate.steps().size();
  const std::vector<Family> families = families_in(gate.steps());
  Random random(steps);
  const std::size_t candidates =
      std::min(candidates_by_steps_squared * steps * steps, most_candidates);
  for (std::size_t i = 0; i < candidates && gate.steps().size() == steps; ++i) {
    gate.offer(sample_candidate(gate.best(), families, random));
  }
}

}  // namespace simcheck::detail::shrink::steps
