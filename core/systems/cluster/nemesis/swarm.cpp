#include <algorithm>

#include <simcheck/core/systems/cluster/nemesis/swarm.hpp>

// Rates are powers of two, from a range that is wide because no one rate suits all protocols. The
// ends of each range are a judgement, checked only by the runs that it takes to find the planted
// bugs of the examples.
namespace simcheck::detail::nemesis {
namespace {

Odds odds_of(Ratio ratio) { return (ratio.numerator << 32) / ratio.denominator; }

/// Three runs in four single out some names.
OddsByName draw_names(const Scheduler& scheduler, Word purpose) {
  const auto seed =
      static_cast<std::uint64_t>(scheduler.setting(purpose, 0, Instant::never().ticks));
  return OddsByName(seed % 4 != 0 ? seed : 0);
}

/// One run in `one_in` has the shape, with odds from 2^-`often` to 2^-`rarely`.
Odds draw_shape(const Scheduler& scheduler, Word shape, int one_in, int often, int rarely) {
  if (scheduler.setting(shape, 1, one_in) != 1) return 0;
  return certain >> scheduler.setting(Word(shape, 0), often, rarely);
}

/// The system's own time scale is unknown, but lies between the latency and the horizon.
Ticks draw_longest_delay(const ClusterPlan& plan, const Scheduler& scheduler) {
  const Ticks latency = std::max<Ticks>(plan.network.max_latency, 1);
  const base::Int128 longest = base::Int128{latency} << scheduler.setting("longest-delay", 3, 7);
  return static_cast<Ticks>(std::min<base::Int128>(longest, std::max(plan.horizon / 2, latency)));
}

/// Half of all runs have one.
TargetedFault draw_targeted_fault(const ClusterPlan& plan, const Scheduler& scheduler) {
  Random random(
      static_cast<std::uint64_t>(scheduler.setting("targeted", 0, Instant::never().ticks)));
  if (random.below(2) == 0) return {};
  return {draw_by_budget(plan.faults, random), static_cast<TargetedFault::Trigger>(random.below(3)),
          certain >> random.below(2), random.next(), 1 + random.below(4)};
}

}  // namespace

const world::FaultKind* draw_by_budget(const FaultBudget& budget, Random& random) {
  FaultOdds kinds;
  for (const world::FaultKind& kind : world::fault_kinds()) {
    if (kind.is_recovery() || kind.operands == world::Operands::message) continue;
    kinds.add(kind, std::min<Odds>(budget.*kind.budget, 4));
  }
  return kinds.pick(random.below(kinds.total));
}

void FaultOdds::add(const world::FaultKind& kind, Odds odds) {
  if (odds == 0) return;
  entries.reserve(world::fault_kinds().size());
  entries.push_back({&kind, odds});
  total += odds;
}

[[gnu::noinline]] Swarm::Swarm(const ClusterPlan& plan, const Scheduler& scheduler)
    : longest_delay(draw_longest_delay(plan, scheduler)),
      targets(draw_names(scheduler, "targets")),
      targeted(draw_targeted_fault(plan, scheduler)),
      of_bounce(draw_shape(scheduler, "bounce", 2, 0, 1)),
      of_flap(draw_shape(scheduler, "flap", 4, 0, 1)) {
  // Half of the runs with a targeted fault keep their whole budget for it.
  const bool has_others = targeted.kind == nullptr || scheduler.setting("other-faults", 0, 1) == 1;
  for (const world::FaultKind& kind : world::fault_kinds()) {
    if (kind.fault == Fault::stabilise || !kind.is_affordable(plan.faults)) continue;
    if (kind.is_recovery()) {
      recoveries.add(kind, certain >> scheduler.setting(kind.verb, 1, 7));
    } else if (kind.operands == world::Operands::message) {
      message_faults.add(kind, odds_of(scheduler.rate(kind.verb, 2, 7)));
    } else if (has_others) {
      faults.add(kind, odds_of(scheduler.rate(kind.verb, 3, 8)));
    }
  }
  if (plan.timing == Timing::bounded) return;
  of_delay = odds_of(scheduler.rate("delay", 2, 6));
  delays = draw_names(scheduler, "delays");
  if (scheduler.setting("late-timers", 0, 1) == 0) late_timers = draw_names(scheduler, "timers");
  of_stall = odds_of(scheduler.rate("stall", 3, 7));
  of_overtaking = odds_of(scheduler.rate("overtake", 2, 7));
}

}  // namespace simcheck::detail::nemesis
