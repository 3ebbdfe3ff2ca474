// The baseline of `check queue`: the same plans, faults and checks in RapidCheck's own loop, with
// no worker, record or digest. RC_PARAMS sets the number of runs.

#include <simcheck/properties/suites/queue/plans.hpp>

namespace simcheck::detail::simlab {
namespace {

/// RC_ASSERT does work even when it passes, which would slow the baseline.
void require(bool holds) {
  if (!holds) RC_FAIL("a property failed");
}

/// Hands a model its Step. Steps of the same number make the same choices.
class Driver {
 public:
  explicit Driver(std::uint64_t seed) : seed_(seed) {}

  void start(QueueModel& model) {
    model.start(step_);
    check(model);
  }

  void apply(QueueModel& model, const Action& action, std::size_t number) {
    Scheduler choices(seed_ + number);
    context_.environment.scheduler = &choices;
    model.apply(action, step_);
    context_.environment.scheduler = nullptr;
    check(model);
  }

  void finish(QueueModel& model) {
    model.finish(step_);
    check(model);
  }

 private:
  void check(const QueueModel& model) {
    model.check(step_);
    require(!step_.failed());
  }

  std::uint64_t seed_;
  model::Tally tally_;
  model::StepContext context_{tally_};
  Step step_{context_};
};

void check_one_run(const QueueModel::Plan& plan, Driver& driver) {
  QueueModel model(plan, Bug::none);
  driver.start(model);
  std::vector<std::uint64_t> trail = {fields::fingerprint(model.observe())};
  std::vector<Action> actions;
  for (;;) {
    QueueModel restored(plan, Bug::none);
    restored.load(model.save());
    require(restored.observe() == model.observe());

    const std::optional<Action> action = model.calm();
    if (!action) break;
    driver.apply(model, *action, actions.size());
    driver.apply(restored, *action, actions.size());
    require(restored.observe() == model.observe());
    actions.push_back(*action);
    trail.push_back(fields::fingerprint(model.observe()));
  }
  driver.finish(model);

  QueueModel replayed(plan, Bug::none);
  driver.start(replayed);
  require(fields::fingerprint(replayed.observe()) == trail[0]);
  for (std::size_t number = 0; number < actions.size(); ++number) {
    driver.apply(replayed, actions[number], number);
    require(fields::fingerprint(replayed.observe()) == trail[number + 1]);
  }
}

}  // namespace
}  // namespace simcheck::detail::simlab

int main() {
  namespace simlab = simcheck::detail::simlab;
  const auto plans = simlab::queue_plans();
  const bool passed = rc::check([&plans] {
    const simlab::QueueModel::Plan plan = *plans;
    simlab::Driver driver(*rc::gen::arbitrary<std::uint64_t>());
    simlab::check_one_run(plan, driver);
  });
  return passed ? 0 : 1;
}
