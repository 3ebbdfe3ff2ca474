#include <algorithm>
#include <array>
#include <new>

#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/core/systems/queue/formats.hpp>
#include <simcheck/properties/suites/queue/inputs.hpp>
#include <simcheck/properties/suites/queue/laws.hpp>
#include <simcheck/properties/suites/queue/model.hpp>

namespace simcheck::detail::simlab {
namespace {

/// In the order of Fault.
constexpr std::array<Word, 5> fault_verbs = {"crash", "submit", "submit-invalid", "fail-allocation",
                                             "restore-damaged"};

Action fault_action(Word verb) {
  Action action(verb);
  action.fault = true;
  return action;
}

/// The rest are stated of the starting state, which makes them known.
void declare_properties(Check& check) {
  constexpr std::array<Word, 6> invariants = {"clock-never-falls", "event-order",
                                              "fifo-order",        "duration-bounds",
                                              "refuses-bad-calls", "failed-call-changes-nothing"};
  constexpr std::array<Word, 5> cases = {"arrivals-tie", "completion-ties-with-arrival",
                                         "jobs-wait", "restore-in-service", "step-refused"};
  for (const Word name : invariants) check.declare(PropertyKind::always, name);
  for (const Word name : cases) check.declare(PropertyKind::sometimes, name);
  for (const Word verb : fault_verbs) check.declare_fault(verb);
}

void note_cases(Check& check, const Event& event, const Snapshot& after) {
  const bool tie = !after.events.empty() && after.events.front().tick == event.tick;
  check.sometimes("arrivals-tie", tie && event.kind == Event::Kind::arrival);
  check.sometimes("completion-ties-with-arrival", tie && event.kind == Event::Kind::completion);
  check.sometimes("jobs-wait", after.waiting.size() >= 2);
}

void trace_service(Trace& trace, const Transition& transition) {
  if (transition.event.kind == Event::Kind::completion) trace.end(transition.event.id);
  if (const std::optional<Service>& started = transition.started) {
    trace.begin(started->id, "server", fmt::format("service of job {}", started->id));
  }
}

}  // namespace

std::string QueueModel::validate(const Plan& plan) {
  if (plan.jobs.size() > most_jobs) {
    return fmt::format("expected at most {} jobs; a SIMLAB_PLAN takes more", most_jobs);
  }
  if (plan.faults > most_faults || plan.faults + plan.script.size() > most_faults) {
    return fmt::format("expected at most {} faults", most_faults);
  }
  const std::optional<Flaw> flaw = find_flaw(simlab::Plan{plan.config(), plan.jobs});
  return flaw ? flaw->message : "";
}

void QueueModel::drop_script(Plan& plan) {
  plan.faults += plan.script.size();
  plan.script.clear();
}

QueueModel::QueueModel(const Plan& plan, Bug bug)
    : plan_(&plan),
      bug_(bug),
      queue_(make_subject(bug, plan.config())),
      reference_(plan.config()) {}

void QueueModel::start(Step& step) {
  declare_properties(step);
  for (const Job& job : plan_->jobs) {
    queue_->schedule(job);
    reference_.submit(job);
  }
  state_ = queue_->snapshot();
}

/// It names no job, so that a step stays enabled while the shrinker renumbers them.
std::optional<Action> QueueModel::next_event() const {
  const std::optional<Transition> next = reference_.next();
  if (!next) return std::nullopt;
  Action action(next->event.kind == Event::Kind::arrival ? Word("arrive") : "finish");
  action.actor = "server";
  return action;
}

void QueueModel::actions(Actions& enabled) const {
  if (const std::optional<Action> event = next_event()) enabled.add(*event);
  if (!has_budget()) return;
  for (const Word verb : fault_verbs) {
    if (enabled.wants(verb)) enabled.add_fault(verb);
  }
}

std::optional<Action> QueueModel::calm() const {
  const std::optional<Action> event = next_event();
  if (spent_ >= plan_->script.size()) return event;
  const ScriptedFault& due = plan_->script[spent_];
  if (event && state_.processed < due.after) return event;
  return fault_action(fault_verbs.at(static_cast<std::size_t>(due.fault)));
}

std::optional<Action> QueueModel::draw(Scheduler& scheduler) const {
  if (spent_ >= plan_->script.size() && has_budget()) {
    const Word verb = fault_verbs.at(scheduler.random().below(fault_verbs.size()));
    if (scheduler.random().flip(scheduler.rate(verb, 0, 4))) return fault_action(verb);
  }
  return calm();
}

void QueueModel::apply(const Action& action, Step& step) {
  if (!action.fault) {
    run_event(step);
    return;
  }
  ++spent_;
  inject(static_cast<Fault>(std::ranges::find(fault_verbs, action.verb) - fault_verbs.begin()),
         step);
  state_ = queue_->snapshot();
}

void QueueModel::run_event(Step& step) {
  const std::optional<Transition> expected = reference_.next();
  const std::optional<Transition> transition = queue_->step();
  reference_.step();
  const Snapshot before = std::exchange(state_, queue_->snapshot());
  if (transition) {
    step.output("job", transition->event.id);
    if (Trace* trace = step.trace()) trace_service(*trace, *transition);
    check_transition(step, before, *transition, state_);
    note_cases(step, transition->event, state_);
  }
  step.equal("matches-reference", expected, transition);
}

void QueueModel::inject(Fault fault, Step& step) {
  switch (fault) {
    case Fault::crash:
      crash(step);
      break;
    case Fault::submit: {
      const Job job = acceptable_job(state_, step);
      queue_->schedule(job);
      note_submission(job, step);
      break;
    }
    case Fault::submit_invalid: {
      const Job job = unacceptable_job(state_, step);
      step.log("job {} is offered for tick {}", job.id, job.tick);
      expect_refusal(step, [&] { queue_->schedule(job); });
      break;
    }
    case Fault::restore_damaged: {
      const Snapshot offered = damaged(state_, step);
      expect_refusal(step, [&] { queue_->restore(offered); });
      break;
    }
    case Fault::fail_allocation:
      if (step.flip("in-restore")) {
        fail_each_allocation(step, [&] { queue_->restore(state_); });
      } else {
        const Job job = acceptable_job(state_, step);
        fail_each_allocation(step, [&] { queue_->schedule(job); });
        note_submission(job, step);
      }
      break;
  }
}

/// Only the text survives. The reference does not crash, so it notices whatever the text lacks.
void QueueModel::crash(Step& step) {
  const std::string text = write_snapshot(state_);
  queue_ = make_subject(bug_, {});
  queue_->restore(read_snapshot(text));
  step.sometimes("restore-in-service", state_.active.has_value());
  if (Trace* trace = step.trace()) trace->mark("server", "crash", "restored from a snapshot");
}

void QueueModel::note_submission(const Job& job, Step& step) {
  step.log("job {} is submitted for tick {}", job.id, job.tick);
  reference_.submit(job);
}

void QueueModel::expect_refusal(Check& check, const std::function<void()>& call) {
  try {
    call();
    check.always("refuses-bad-calls", false, "the call was accepted");
  } catch (const InputError&) {
    check_same(check, "failed-call-changes-nothing", state_, queue_->snapshot());
  }
}

/// Repeats the call, with one more allocation allowed each time, until it succeeds.
void QueueModel::fail_each_allocation(Check& check, const std::function<void()>& call) {
  for (std::size_t successes = 0; !check.failed(); ++successes) {
    try {
      const FailingAllocation failing(successes);
      call();
      return;
    } catch (const std::bad_alloc&) {
      check_same(check, "failed-call-changes-nothing", state_, queue_->snapshot());
    }
  }
}

void QueueModel::check(Check& check) const {
  check_state(check, state_);
  check_same(check, "matches-reference", reference_.state(), state_);
}

/// A run ends with no event left, or with one that would start a job too late to finish.
void QueueModel::finish(Check& check) {
  if (state_.events.empty()) {
    check.equal("matches-reference", std::optional<Transition>(), queue_->step());
    return;
  }
  check.sometimes("step-refused", true);
  expect_refusal(check, [this] { queue_->step(); });
}

std::string QueueModel::save() const {
  std::string text = "faults " + std::to_string(spent_) + ' ';
  append_snapshot(text, state_);
  return text;
}

void QueueModel::load(const std::string& text) {
  text::Scanner scanner(text);
  if (!scanner.take_keyword("faults")) scanner.expected("faults");
  spent_ = scanner.number<std::uint64_t>("the number of faults so far");
  state_ = read_snapshot(scanner.rest());
  loaded();
}

void QueueModel::loaded() {
  if (state_.registered.size() > most_jobs + most_faults) {
    throw InputError(fmt::format("expected at most {} jobs", most_jobs + most_faults));
  }
  queue_->restore(state_);
  reference_ = ReferenceQueue(std::exchange(state_, queue_->snapshot()));
}

}  // namespace simcheck::detail::simlab
