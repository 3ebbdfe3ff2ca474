#include <algorithm>
#include <tuple>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/model/ending.hpp>
#include <simcheck/core/kernel/run/recast.hpp>
#include <simcheck/core/kernel/run/recorded_choices.hpp>
#include <simcheck/core/kernel/run/run.hpp>

namespace simcheck::detail::run {
namespace {

using model::TimeCharge;

model::CalmChoices calm_start() { return {Word(), 0}; }

/// Whether a start with no record of its choices would go the same way, with nothing to shrink.
bool is_calm(const RecordedStep& start, bool answers_differ) {
  return start.choices.empty() && !answers_differ;
}

/// Passes on another source's answers, and notes whether the calm start would give the same.
class ComparedWithCalm final : public model::ChoiceSource {
 public:
  explicit ComparedWithCalm(model::ChoiceSource& source) : source_(&source) {}

  std::int64_t answer(const model::ChoiceRequest& request) override {
    const std::int64_t value = source_->answer(request);
    const bool is_recorded = request.kind != model::ChoiceRequest::Kind::delay;
    differs_ |= is_recorded && value != calm_start().answer(request);
    return value;
  }

  model::Supply supply(Word label, std::uint32_t occurrence) override {
    return source_->supply(label, occurrence);
  }

  [[nodiscard]] bool differs() const { return differs_; }

 private:
  model::ChoiceSource* source_;
  bool differs_ = false;
};

/// After a step, watchers save and hash the model, which is its own code and may hang.
void notify_after_step(Run& run, const RunOptions& options) {
  const TimeCharge charge(*options.heartbeat, TimeCharge::To::model);
  for (Watcher* watcher : options.watchers) {
    model::beat(*options.heartbeat);
    watcher->after_step(run);
  }
}

}  // namespace

Run::Run(const model::ModelType& type, Setup setup, RunOptions options)
    : type_(&type),
      setup_(std::move(setup)),
      options_(std::move(options)),
      context_(options_.tally != nullptr ? *options_.tally : own_tally_.emplace()),
      choices_([this] { notify(events_ == 0 ? &Watcher::during_start : &Watcher::during_step); }) {
  if (options_.heartbeat == nullptr) options_.heartbeat = &own_heartbeat_;
  context_.environment = {.choices = &choices_,
                          .trace = options_.trace,
                          .heartbeat = options_.heartbeat,
                          .digesting = true,
                          .rules = setup_.rules.value_or(model::latest_rules)};
  context_.listener = this;
  if (options_.listing) context_.list_names();
}

Run::Run(const Run& original, const Value& state, RunOptions options)
    : Run(*original.type_, {.rules = original.setup_.rules}, std::move(options)) {
  instance_ = original.instance_->fresh();
  instance_->load(state);
  context_.environment.clock = instance_.get();
  stage_ = Stage::running;
  events_ = original.events_;
  limit_ = original.limit_;
}

Run::~Run() {
  // The watchers and the trace may be gone, and nobody is left to read a failure.
  context_.listener = nullptr;
  context_.environment.trace = nullptr;
  close();
}

/// Every call of the model's code goes through here.
template <class Call>
void Run::guarded(const Call& call) {
  const model::CurrentStep current(step_);
  model::beat(*options_.heartbeat);
  const TimeCharge charge(*options_.heartbeat, TimeCharge::To::model);
  try {
    call();
  } catch (const model::Rejected& rejected) {
    if (context_.failure) return;
    stage_ = Stage::rejected;
    ++context_.tally->rejected[rejected.by];
  } catch (...) {
    context_.fail(model::current_exception_failure());
  }
  if (context_.undecided && !context_.failure) stage_ = Stage::rejected;
}

void Run::create() {
  SIMCHECK_ASSERT(stage_ == Stage::unstarted);
  stage_ = Stage::running;
  instance_ = type_->create(setup_.plan, type_->bug_number(setup_.bug));
  context_.environment.clock = instance_.get();
  limit_ = std::max(instance_->max_steps(), options_.min_steps);
  limit_ = std::min(limit_, options_.max_steps.value_or(limit_));
}

void Run::start(model::ChoiceSource* source) {
  model::CalmChoices calm = calm_start();
  ComparedWithCalm compared(source != nullptr ? *source : calm);
  if (source != nullptr && options_.recording) {
    choices_.begin(compared, &start_.emplace());
  } else {
    choices_.begin(source != nullptr ? *source : calm, nullptr);
  }
  guarded([&] {
    create();
    instance_->start(step_);
    instance_->check(step_);
  });
  choices_.end();
  if (start_ && is_calm(*start_, compared.differs())) start_.reset();
  notify_after_step(*this, options_);
}

void Run::start_as(const std::optional<RecordedStep>& recorded) {
  if (!recorded) {
    start();
    return;
  }
  model::CalmChoices delays = calm_start();
  RecordedChoices choices(*recorded, delays);
  start(&choices);
}

void Run::resume(const Snapshot& snapshot) {
  if (snapshot.state.kind == Value::Kind::nil) {
    start_as(snapshot.start);
    for (const RecordedStep& step : snapshot.steps) {
      if (!can_step() || !follow(step)) {
        throw InputError(fmt::format("step {} of the snapshot, {}, cannot be taken", events_ + 1,
                                     step.action.text()));
      }
    }
    return;
  }
  if (!type_->saves_state) throw InputError("expected steps: this model saves no state");
  create();
  try {
    instance_->load(snapshot.state);
  } catch (const InputError& error) {
    if (snapshot.state.kind != Value::Kind::atom) throw;
    // A model's own format counts lines from its own start, which is not the file's.
    throw InputError(fmt::format("in the state: {}", error.what()), snapshot.state.line);
  }
  events_ = snapshot.events;
  chains_ = snapshot.chains;
  context_.goals = snapshot.goals;
}

void Run::start_unrecorded(Scheduler& scheduler) {
  context_.environment.digesting = false;
  context_.environment.scheduler = &scheduler;
  start();
  context_.environment.scheduler = nullptr;
}

void Run::advance(Scheduler& scheduler, std::uint64_t last, model::StepObserver* observer) {
  if (!can_step()) return;
  context_.environment.scheduler = &scheduler;
  context_.number = static_cast<std::uint32_t>(events_);
  bool came_to_its_end = false;
  guarded([&] {
    came_to_its_end =
        instance_->run_unrecorded(context_, std::min(last, limit_), enabled_, observer);
  });
  context_.environment.scheduler = nullptr;
  events_ = context_.number;
  if (came_to_its_end) end();
}

void Run::run_unrecorded(Scheduler& scheduler) {
  start_unrecorded(scheduler);
  advance(scheduler, limit_);
  end_if_idle();
}

const Actions& Run::enabled(Word only_verb) {
  SIMCHECK_ASSERT(instance_ != nullptr);
  enabled_.clear(only_verb);
  guarded([&] { instance_->actions(enabled_); });
  if (context_.listing) {
    for (const Action& action : enabled_) {
      if (action.fault) step_.declare_fault(action.verb);
    }
  }
  return enabled_;
}

void Run::find_like(const Action& action) {
  like_.clear();
  enabled_.seek(action);
  guarded([&] { instance_->actions(enabled_); });
  for (const Action& candidate : enabled_) {
    if (candidate.is_like(action)) like_.push_back(&candidate);
  }
  std::ranges::sort(like_, {},
                    [](const Action* like) { return std::tuple(like->cause, like->handle, like); });
}

/// A record gives a rank only where there were several like actions to choose from.
std::uint32_t Run::rank_of(std::size_t like) const {
  return like_.size() > 1 ? static_cast<std::uint32_t>(like) + 1 : 0;
}

void Run::take(const Action& action, model::ChoiceSource& source) {
  if (!options_.recording) {
    apply(action, 0, source);
    return;
  }
  const Action taken = action;  // Listing again would overwrite it.
  find_like(taken);
  const auto found = std::ranges::find_if(like_, [&taken](const Action* like) {
    return like->cause == taken.cause && like->handle == taken.handle;
  });
  if (found == like_.end()) {
    fail({std::string(model::replay_property),
          fmt::format("the model chose {}, which it does not list as enabled", taken.text())});
    return;
  }
  apply(taken, rank_of(found - like_.begin()), source);
}

/// The like action with the recorded cause, or else the oldest. With no cause, that of the rank.
std::size_t Run::best_match(const RecordedStep& wanted) const {
  const std::size_t ranked = std::clamp<std::size_t>(wanted.rank, 1, like_.size()) - 1;
  if (!wanted.cause) return ranked;
  const auto has_the_cause = [&](const Action* like) {
    if (like->cause == 0 || *wanted.cause == 0) return like->cause == *wanted.cause;
    return like->cause < followed_ids_.size() && followed_ids_[like->cause] == *wanted.cause;
  };
  if (has_the_cause(like_[ranked])) return ranked;
  const auto found = std::ranges::find_if(like_, has_the_cause);
  return found == like_.end() ? 0 : static_cast<std::size_t>(found - like_.begin());
}

bool Run::follow(const RecordedStep& wanted) {
  if (asks_for_recasting(wanted)) return follow(recast(wanted, enabled(wanted.action.verb)));
  find_like(wanted.action);
  if (like_.empty() || !is_open()) return false;
  const std::size_t match = best_match(wanted);
  const Action action = *like_[match];
  if (options_.recording && steps_.size() == events_) {
    followed_ids_.resize(events_ + 1);
    followed_ids_.push_back(wanted.id);
  }
  model::CalmChoices delays(action.actor, steps_of(action.actor));
  RecordedChoices choices(wanted, delays);
  apply(action, rank_of(match), choices);
  return true;
}

bool Run::step_at_random(Scheduler& scheduler) {
  std::optional<Action> action;
  if (type_->has_draw && !scheduler.picks_every_step()) {
    guarded([&] { action = instance_->draw(scheduler); });
  } else if (const Action* picked = scheduler.pick(enabled())) {
    action = *picked;
  }
  if (!action || !is_open()) {
    end();
    return false;
  }
  take(*action, scheduler);
  return true;
}

std::optional<Action> Run::arbitrary_ordinary_action() {
  like_.clear();
  for (const Action& action : enabled()) {
    if (!action.fault) like_.push_back(&action);
  }
  if (like_.empty()) return std::nullopt;
  return *like_[Random(events_).below(like_.size())];
}

bool Run::step_calmly() {
  std::optional<Action> action;
  guarded([&] { action = type_->has_calm ? instance_->calm() : arbitrary_ordinary_action(); });
  if (!action || !is_open()) {
    end();
    return false;
  }
  model::CalmChoices choices(action->actor, steps_of(action->actor));
  take(*action, choices);
  return true;
}

void Run::apply(const Action& action, std::uint32_t rank, model::ChoiceSource& source) {
  SIMCHECK_ASSERT(instance_ != nullptr);
  context_.begin_step(static_cast<std::uint32_t>(++events_));
  if (action.fault) ++context_.tally->faults[action.verb];
  RecordedStep* recorded = nullptr;
  if (options_.recording) {
    recorded = &steps_.emplace_back(
        RecordedStep{.action = action, .id = context_.number, .cause = action.cause, .rank = rank});
    if (type_->timed) recorded->time = instance_->now();
    notify(&Watcher::before_step);
  }
  choices_.begin(source, recorded);
  guarded([&] {
    instance_->apply(action, step_);
    if (!context_.failure) instance_->check(step_);
  });
  choices_.end();

  const Ticks now = instance_->now();
  last_step_hash_ = step_hash(action.key(), now, choices_.hash(), context_.result.outputs);
  chains_[action.actor].extend(last_step_hash_);
  if (options_.recording) {
    if (type_->timed) steps_.back().time = now;
    steps_.back().preempts = context_.result.preempted;
    notify_after_step(*this, options_);
  }
}

void Run::end_if_idle() {
  if (!is_open()) return;
  if (!type_->has_calm) enabled();
  bool idle = false;
  guarded([&] { idle = model::is_idle(*type_, *instance_, enabled_); });
  if (idle) {
    end();
  } else if (is_open() && events_ >= instance_->max_steps()) {
    stage_ = Stage::cut_off;
    guarded([&] { model::note_cut_off(*instance_, context_); });
  }
}

void Run::end() {
  if (!is_open()) return;
  stage_ = Stage::ended;
  guarded([&] { model::state_final_properties(*instance_, step_); });
  const std::optional<Word> goal = context_.unmet_goal();
  if (goal && ended()) fail(model::missed_goal(*goal));
}

void Run::close() {
  if (instance_ == nullptr) return;
  context_.environment.accesses = nullptr;
  context_.environment.clock = nullptr;
  const bool heeded = ended() || context_.failure;
  model::FailureListener* const listener = context_.listener;
  if (!heeded) context_.listener = nullptr;
  guarded([&] { instance_.reset(); });
  if (!heeded) context_.failure.reset();
  context_.listener = listener;
  limit_ = 0;
}

void Run::notify(void (Watcher::*event)(Run&)) {
  if (options_.watchers.empty()) return;
  const TimeCharge charge(*options_.heartbeat, TimeCharge::To::simcheck);
  for (Watcher* watcher : options_.watchers) (watcher->*event)(*this);
}

/// The rules are named only if they made a difference, so that other files stay at version 1.
Setup Run::recorded_setup() const {
  Setup setup = setup_;
  if (context_.result.read_rules) setup.rules = context_.environment.rules;
  return setup;
}

Snapshot Run::snapshot() const {
  SIMCHECK_ASSERT(instance_ != nullptr);
  Snapshot snapshot;
  snapshot.setup = recorded_setup();
  if (type_->saves_state) {
    snapshot.state = instance_->save();
    snapshot.events = events_;
    snapshot.chains = chains_;
    snapshot.goals = context_.goals;
  } else {
    snapshot.start = start_;
    snapshot.steps = steps_;
  }
  return snapshot;
}

Record Run::take_record() {
  Record record;
  record.setup = recorded_setup();
  record.setup.plan = type_->drop_script(setup_.plan);
  record.start = start_;
  record.steps = std::exchange(steps_, {});
  record.failure = context_.failure;
  record.digest = digest();
  return record;
}

}  // namespace simcheck::detail::run
