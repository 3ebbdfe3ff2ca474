#include <algorithm>
#include <limits>
#include <stdexcept>
#include <tuple>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/run/run.hpp>

namespace simcheck::detail::run {
namespace {

/// Gives a recorded step's answers, and the usual one to any question that it does not know.
class RecordedChoices final : public model::ChoiceSource {
 public:
  RecordedChoices(const RecordedStep& step, model::ChoiceSource& delays)
      : step_(&step), delays_(&delays) {}

  std::int64_t answer(const model::ChoiceRequest& request) override {
    if (request.kind == model::ChoiceRequest::Kind::delay) return delays_->answer(request);
    std::int64_t value = request.usual;
    if (request.kind == model::ChoiceRequest::Kind::time) value = step_->time.value_or(value);
    for (const Choice& choice : step_->choices) {
      if (choice.label == request.label && choice.occurrence == request.occurrence) {
        value = choice.value;
      }
    }
    return std::clamp(value, request.low, request.high);
  }

 private:
  const RecordedStep* step_;
  model::ChoiceSource* delays_;
};

/// No record holds the start's choices, so they are the same in every run. Only its delays vary.
class StartChoices final : public model::ChoiceSource {
 public:
  explicit StartChoices(Scheduler* scheduler) : scheduler_(scheduler) {}

  std::int64_t answer(const model::ChoiceRequest& request) override {
    const bool random = scheduler_ != nullptr && request.kind == model::ChoiceRequest::Kind::delay;
    return random ? scheduler_->answer(request) : calm_.answer(request);
  }

 private:
  Scheduler* scheduler_;
  model::CalmChoices calm_{Word(), 0};
};

}  // namespace

Run::Run(const model::ModelType& type, Setup setup, RunOptions options)
    : type_(&type),
      setup_(std::move(setup)),
      options_(std::move(options)),
      context_(options_.tally != nullptr ? *options_.tally : own_tally_.emplace()) {
  if (options_.heartbeat == nullptr) options_.heartbeat = &own_heartbeat_;
  context_.chance = this;
  context_.trace = options_.trace;
  context_.listing = options_.listing;
  context_.digesting = true;
}

template <class Call>
void Run::guarded(const Call& call) {
  const model::CurrentStep current(step_);
  model::beat(*options_.heartbeat);
  try {
    call();
  } catch (...) {
    context_.fail(model::current_exception_failure());
  }
}

void Run::create() {
  instance_ = type_->create(setup_.plan, type_->bug_number(setup_.bug));
  context_.model = instance_.get();
  context_.time_of = [](const void* model) {
    return static_cast<const model::Instance*>(model)->now();
  };
  limit_ = instance_->max_steps();
  limit_ = std::min(limit_, options_.max_steps.value_or(limit_));
}

void Run::start(Scheduler* scheduler) {
  StartChoices chance(scheduler);
  source_ = &chance;
  guarded([&] {
    create();
    instance_->start(step_);
    instance_->check(step_);
  });
  source_ = nullptr;
  notify(&Watcher::after_step);
}

void Run::resume(const Snapshot& snapshot) {
  if (snapshot.state.kind == Value::Kind::nil) {
    start();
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

void Run::resume_beside(const Run& original, const Value& state) {
  instance_ = original.instance_->fresh();
  instance_->load(state);
  events_ = original.events_;
  limit_ = original.limit_;
}

void Run::run_unrecorded(Scheduler& scheduler) {
  context_.digesting = false;
  start(&scheduler);
  if (!can_step()) return;
  context_.scheduler = &scheduler;
  bool came_to_its_end = false;
  guarded(
      [&] { came_to_its_end = instance_->run_unrecorded(context_, limit_, *options_.heartbeat); });
  context_.scheduler = nullptr;
  events_ = context_.number;
  if (came_to_its_end) {
    end();
  } else {
    end_if_idle();
  }
}

const Actions& Run::enabled(Word only_verb) {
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
  apply(taken, like_.size() > 1 ? static_cast<std::uint32_t>(found - like_.begin()) + 1 : 0,
        source);
}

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
  find_like(wanted.action);
  if (like_.empty() || context_.failure) return false;
  const std::size_t match = best_match(wanted);
  const Action action = *like_[match];
  if (options_.recording && steps_.size() == events_) {
    followed_ids_.resize(events_ + 1);
    followed_ids_.push_back(wanted.id);
  }
  model::CalmChoices delays(action.actor, steps_of(action.actor));
  RecordedChoices chance(wanted, delays);
  apply(action, like_.size() > 1 ? static_cast<std::uint32_t>(match) + 1 : 0, chance);
  return true;
}

bool Run::step_at_random(Scheduler& scheduler) {
  std::optional<Action> action;
  if (type_->has_draw && !scheduler.picks_every_step()) {
    guarded([&] { action = instance_->draw(scheduler); });
  } else if (const Action* picked = scheduler.pick(enabled())) {
    action = *picked;
  }
  if (!action || context_.failure) {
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
  if (!action || context_.failure) {
    end();
    return false;
  }
  model::CalmChoices chance(action->actor, steps_of(action->actor));
  take(*action, chance);
  return true;
}

void Run::apply(const Action& action, std::uint32_t rank, model::ChoiceSource& source) {
  context_.number = static_cast<std::uint32_t>(++events_);
  context_.outputs = 0;
  context_.preempted = false;
  choices_hash_ = 0;
  occurrences_.clear();
  source_ = &source;
  if (action.fault) ++context_.tally->faults[action.verb];
  if (options_.recording) {
    steps_.push_back({action, {}, {}, context_.number, action.cause, rank});
    if (type_->timed) steps_.back().time = instance_->now();
    notify(&Watcher::before_step);
  }

  guarded([&] {
    instance_->apply(action, step_);
    if (!context_.failure) instance_->check(step_);
  });
  source_ = nullptr;

  const Ticks now = instance_->now();
  last_step_hash_ = step_hash(action.key(), now, choices_hash_, context_.outputs);
  chains_[action.actor].extend(last_step_hash_);
  if (options_.recording) {
    if (type_->timed) steps_.back().time = now;
    steps_.back().preempts = context_.preempted;
    notify(&Watcher::after_step);
  }
}

std::int64_t Run::answer(const model::ChoiceRequest& request) {
  if (source_ == nullptr) throw std::logic_error("a choice was made outside `apply` and `start`");
  auto seen =
      std::ranges::find(occurrences_, request.label, &std::pair<Word, std::uint32_t>::first);
  if (seen == occurrences_.end()) seen = occurrences_.emplace(seen, request.label, 0);
  model::ChoiceRequest numbered = request;
  numbered.occurrence = seen->second++;
  const std::int64_t value = source_->answer(numbered);

  const bool is_time = request.kind == model::ChoiceRequest::Kind::time;
  if (request.kind == model::ChoiceRequest::Kind::delay || (!is_time && value == request.usual))
    return value;
  if (!is_time) {
    choices_hash_ =
        base::combine(choices_hash_ ^ request.label.key(),
                      base::combine(numbered.occurrence, static_cast<std::uint64_t>(value)));
  }
  if (steps_.empty()) return value;
  if (is_time) {
    steps_.back().time = value;
  } else {
    steps_.back().choices.push_back({request.label, numbered.occurrence, value,
                                     request.kind == model::ChoiceRequest::Kind::fault});
  }
  notify(&Watcher::during_step);
  return value;
}

void Run::end_if_idle() {
  if (ended_ || context_.failure) return;
  bool idle = false;
  guarded([&] { idle = type_->has_calm ? !instance_->calm() : !arbitrary_ordinary_action(); });
  if (idle) end();
}

void Run::end() {
  if (context_.failure) return;
  ended_ = true;
  context_.at_end = true;
  guarded([&] { instance_->finish(step_); });
  if (const std::optional<Word> goal = context_.unmet_goal()) {
    fail({goal->text(), "the run ended, and it never came true"});
  }
}

void Run::notify(void (Watcher::*event)(Run&)) {
  for (Watcher* watcher : options_.watchers) (watcher->*event)(*this);
}

Snapshot Run::snapshot() const {
  Snapshot snapshot;
  snapshot.setup = setup_;
  if (type_->saves_state) {
    snapshot.state = instance_->save();
    snapshot.events = events_;
    snapshot.chains = chains_;
    snapshot.goals = context_.goals;
  } else {
    snapshot.steps = steps_;
  }
  return snapshot;
}

Record Run::take_record() {
  Record record;
  record.setup = {setup_.model, setup_.bug, type_->drop_script(setup_.plan)};
  record.steps = std::exchange(steps_, {});
  record.failure = context_.failure;
  record.digest = digest();
  return record;
}

}  // namespace simcheck::detail::run
