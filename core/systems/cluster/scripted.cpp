#include <algorithm>
#include <stdexcept>

#include <simcheck/core/systems/cluster/scripted.hpp>

namespace simcheck::detail::cluster {

ScriptedRun::ScriptedRun(std::uint64_t seed) : scheduler_(seed) {
  context_.environment.choices = this;
  context_.environment.trace = &trace_;
  context_.environment.digesting = true;
}

void ScriptedRun::require_possible(const std::string& problem) {
  if (!problem.empty()) throw InputError("impossible plan: " + problem);
}

void ScriptedRun::lift_limits(ClusterPlan& plan) {
  for (const world::FaultKind& kind : world::fault_kinds()) {
    if (!kind.is_recovery()) plan.faults.*kind.budget = FaultBudget::unlimited;
  }
}

void ScriptedRun::begin(const world::World& world, const Script& script) {
  world_ = &world;
  script_ = &script;
  const model::CurrentStep current(step_);
  start(step_);
  step_traces_.push_back({trace_.take_events()});
}

std::int64_t ScriptedRun::answer(const model::ChoiceRequest& request) {
  if (request.kind == model::ChoiceRequest::Kind::fault) return 0;
  if (request.kind != model::ChoiceRequest::Kind::time) return scheduler_.answer(request);
  return std::clamp(now_.ticks, request.low, request.high);
}

void ScriptedRun::take(const Action& action) {
  const model::CurrentStep current(step_);
  context_.begin_step(context_.number + 1);
  if (action.fault) ++tally_.faults[action.verb];
  apply(action, step_);
  record_.steps.push_back({action, now_.ticks});
  step_traces_.push_back({trace_.take_events()});
}

RunEnd ScriptedRun::run_until(Instant limit, std::uint64_t cap) {
  for (std::uint64_t taken = 0; !context_.failure; ++taken) {
    const auto next = script_->upcoming(*world_);
    if (!next || next->time > limit) return RunEnd::drained;
    if (taken == cap) return RunEnd::capped;
    now_ = std::max(now_, next->time);
    take(next->action);
  }
  return RunEnd::failed;
}

RunEnd ScriptedRun::run_for(Ticks delta) {
  if (delta < 0) throw std::invalid_argument("run_for cannot go back in time");
  const Instant limit = now_ + delta;
  const RunEnd end = run_until(limit, world_->plan().max_steps);
  if (end == RunEnd::drained) now_ = limit;
  return end;
}

RunEnd ScriptedRun::run_until_idle(std::uint64_t cap) { return run_until(Instant::never(), cap); }

bool ScriptedRun::inject(Fault fault, std::vector<NodeId> nodes, std::int64_t amount) {
  const ScriptedFault injected{now_.ticks, fault, std::move(nodes), amount};
  if (const std::string problem = validate_fault(injected, world_->plan()); !problem.empty()) {
    throw InputError(fmt::format("the fault {} {}", show(fault), problem));
  }
  const std::optional<Action> action = world::enabled_action(*world_, injected);
  if (action) take(*action);
  return action.has_value();
}

std::string ScriptedRun::failure() const {
  const std::optional<model::Failure>& failure = context_.failure;
  if (!failure) return {};
  return failure->property + (failure->message.empty() ? "" : ": ") + failure->message;
}

std::uint64_t ScriptedRun::count(Word name) const {
  const std::uint64_t* found = tally_.counters.find(name);
  if (found == nullptr) found = tally_.faults.find(name);
  return found != nullptr ? *found : 0;
}

}  // namespace simcheck::detail::cluster
