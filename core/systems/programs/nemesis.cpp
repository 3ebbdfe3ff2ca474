#include <algorithm>
#include <array>
#include <utility>

#include <simcheck/core/systems/programs/nemesis.hpp>

// A run of real programs is costly, so the odds here are set for nearly every run to have faults,
// and to have them while its clients are at work. They are round numbers, and have not been tuned.
namespace simcheck::detail::programs {

/// A failure under calm schedules shrinks best, since deleting a step disturbs the rest least.
Nemesis::Nemesis(const ProgramPlan& plan, Scheduler& scheduler)
    : plan_(&plan), scheduler_(&scheduler), calm_(scheduler.setting("calm", 0, 2) == 0) {}

Action Nemesis::pick(const std::vector<Action>& actions) {
  constexpr std::array<std::uint64_t, 4> weights = {1, 8, 16, 32};
  Random& random = scheduler_->random();
  Word verb;
  Word last;
  std::uint64_t total = 0;
  for (const Action& action : actions) {
    if (std::exchange(last, action.verb) == action.verb) continue;
    const std::uint64_t weight = weights[scheduler_->setting(action.verb, 0, weights.size() - 1)];
    total += weight;
    if (random.below(total) < weight) verb = action.verb;
  }
  const auto first = std::ranges::find(actions, verb, &Action::verb);
  return first[std::ptrdiff_t(random.below(std::ranges::count(actions, verb, &Action::verb)))];
}

/// A clock fault is listed with its largest amount.
Action Nemesis::vary_amount(Action action) {
  Random& random = scheduler_->random();
  if (!action[1].is_number() || random.flip({1, 2})) return action;
  const auto limit = action[1].number<std::int64_t>();
  action.arguments[1] = limit > 0 ? random.between(1, limit) : random.between(limit, -1);
  return action;
}

/// The programs' own pace is unknown. So a wait lasts either for some number of events, which puts
/// the next fault among them, or for a time of any scale, which lets timeouts expire.
Intent Nemesis::wait(const Options& options) {
  Random& random = scheduler_->random();
  Intent intent{.action = Action(wait_verb), .calm = calm_, .until = options.deadline};
  const bool is_faulted = !options.recoveries.empty();
  if (options.faults.empty() && options.operations.empty() && !is_faulted &&
      plan_->client_tasks == 0) {
    return intent;
  }
  if (just_detached_ || random.flip({is_faulted ? 1U : 3U, 4})) {
    const std::int64_t doublings = just_detached_ ? 3 : scheduler_->setting("activity", 2, 9);
    intent.activity = 1 + random.below(std::uint64_t{1} << doublings);
  }
  const Ticks longest =
      std::max<Ticks>(plan_->outage >> (random.flip({1, 2}) ? 0 : random.below(10)), 1);
  if (intent.activity == 0 || plan_->client_tasks > 0) {
    intent.until = std::min(options.deadline, options.now + random.between(1, longest));
  }
  return intent;
}

Intent Nemesis::draw(const Options& options) {
  Random& random = scheduler_->random();
  const bool has_tasks = plan_->client_tasks > 0;
  const bool can_wait = options.now < options.deadline;
  const auto weight = [this](bool possible, Word name, int least, int most) {
    return possible ? std::uint64_t{1} << scheduler_->setting(name, least, most) : 0;
  };
  // Commands act only while time passes, so without tasks a fault mostly follows a wait.
  const std::uint64_t of_operation =
      weight(can_wait && !options.operations.empty() && !just_detached_, "of-operation", 4, 5);
  const std::uint64_t of_fault =
      weight(can_wait && !options.faults.empty(), "of-fault", 1, 3) * (just_waited_ ? 4 : 1);
  const std::uint64_t of_recovery = weight(!options.recoveries.empty(), "of-recovery", 1, 6);
  const std::uint64_t of_wait = has_tasks
                                    ? weight(can_wait, "of-wait", 0, 3) * (just_detached_ ? 8 : 1)
                                    : (can_wait ? (just_waited_ ? 2 : 64) : 0);

  const std::uint64_t total = of_operation + of_fault + of_recovery + of_wait;
  if (total == 0) return {Action(finish_verb)};
  const std::uint64_t roll = random.below(total);
  Intent intent;
  if (roll < of_operation) {
    intent = {pick(options.operations), calm_, random.flip(scheduler_->rate("detach", 1, 3))};
  } else if (roll < of_operation + of_fault) {
    intent = {vary_amount(pick(options.faults))};
  } else if (roll < of_operation + of_fault + of_recovery) {
    intent = {pick(options.recoveries)};
  } else {
    intent = wait(options);
  }
  just_waited_ = intent.action.is(wait_verb);
  just_detached_ = intent.detached && random.flip({1, 2});
  return intent;
}

}  // namespace simcheck::detail::programs
