#include <algorithm>
#include <new>

#include <simcheck/properties/explore/stateful/expander.hpp>
#include <simcheck/properties/explore/trap.hpp>

namespace simcheck::detail::explore::stateful {
namespace {

void refuse_reductions_for(Word goal, const ExploreOptions& options) {
  if (options.symmetry) {
    throw base::UsageError(fmt::format(
        "--symmetry is unsound for the liveness property {}: a cycle up to renaming of nodes "
        "does not show which node was treated fairly",
        goal.text()));
  }
  if (options.partial_order) {
    throw base::UsageError(fmt::format(
        "--partial-order is unsound for the liveness property {}: it leaves out orders of steps, "
        "and fairness depends on them",
        goal.text()));
  }
}

}  // namespace

Expander::Expander(const Problem& problem)
    : problem_(&problem),
      run_(problem.type(), problem.setup, {.recording = false}),
      choices_(evidence_.doubts),
      names_are_fingerprints_(!problem.options.exact && !problem.options.symmetry &&
                              problem.options.fingerprint_bits == 64),
      canon_(problem.options.symmetry) {
  run_.start();
  if (run_.failure()) throw InputError("the model starts differently from one time to the next");
  instance_ = run_.instance();
  stepper_ = problem.model->explorable.create_stepper(*instance_);
  context_.environment.choices = &choices_;
  context_.environment.clock = instance_;
  choices_.follow_timing_of(*instance_);
  choices_.note_clock(run_.last_result());
  absorb_goals(run_.judgement().goals);
  for (const Catalogue::Entry& entry : problem.catalogue.entries()) {
    unseen_.emplace_back(entry.action.key(), &entry.action);
  }
  std::ranges::sort(unseen_);
  note_unseen_verbs();
}

std::optional<model::Failure> Expander::enter(fields::Unpacker& unpacker, std::uint64_t depth) {
  entered_goals_.resize(unpacker.number());
  for (auto& [goal, met] : entered_goals_) {
    goal = unpacker.word();
    met = unpacker.number() != 0;
  }
  if (!goals_.empty() || !entered_goals_.empty()) goals_ = entered_goals_;
  stepper_->enter(unpacker);
  if (context_.result.read_clock) choices_.note_clock(std::exchange(context_.result, {}));
  if (problem_->type().timed) choices_.follow_timing_of(*instance_);

  context_.begin_step(static_cast<std::uint32_t>(depth + 1));
  context_.failure.reset();
  enabled_.clear();
  try {
    if (!careful_) {
      look_around();
    } else if (std::optional<model::Failure> crash = trapped([this] { look_around(); })) {
      context_.fail(std::move(*crash));
    }
  } catch (...) {
    note_exception();
  }
  return context_.failure;
}

void Expander::trap_each_step(bool careful) {
  careful_ = careful;
  choices_.set({});
  context_.goals.clear();
}

std::uint64_t Expander::try_trapped_step(const Action& action) {
  std::uint64_t fingerprint = explorable::Stepper::unchanged;
  const auto crash = trapped([&] { fingerprint = stepper_->try_step(action, step_); });
  if (crash) context_.fail(*crash);
  return fingerprint;
}

inline void Expander::look_around() {
  instance_->actions(enabled_);
  if (!unseen_.empty()) note_enabled();
  if (is_idle()) judge_end();
}

bool Expander::is_idle() {
  if (problem_->type().has_calm) return !instance_->calm();
  return std::ranges::all_of(enabled_, &Action::fault);
}

void Expander::judge_end() {
  stepper_->rewind();
  context_.at_end = true;
  instance_->finish(step_);
  context_.at_end = false;
  absorb_goals(context_.goals);
  context_.goals.clear();
  for (const auto& [goal, met] : goals_) {
    if (!met) context_.fail({goal.text(), "the run ended, and it never came true"});
  }
  goals_ = entered_goals_;
  stepper_->rewind();
}

void Expander::note_enabled() {
  for (const Action& action : enabled_) {
    if (!unseen_verbs_[action.verb.key() % unseen_verbs_.size()]) continue;
    const std::pair<std::uint64_t, const Action*> least(action.key(), nullptr);
    const auto found = std::ranges::lower_bound(unseen_, least);
    if (found != unseen_.end() && found->first == least.first) {
      evidence_.actions[found->second->text()] = 1;
      unseen_.erase(found);
      note_unseen_verbs();
    }
  }
}

void Expander::note_unseen_verbs() {
  unseen_verbs_.reset();
  for (const auto& [key, action] : unseen_) {
    unseen_verbs_.set(action->verb.key() % unseen_verbs_.size());
  }
}

void Expander::note_exception() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    throw;  // The search took the memory, so the model is not to blame.
  } catch (const base::UsageError&) {
    throw;
  } catch (...) {
    context_.at_end = false;
    context_.fail(model::current_exception_failure());
  }
}

std::optional<Word> Expander::unmet_goal() const {
  for (const auto& [goal, met] : entered_goals_) {
    if (!met) return goal;
  }
  return std::nullopt;
}

void Expander::absorb_goals(const base::WordMap<bool>& stated) {
  for (const auto& [goal, met] : stated) {
    auto place = std::ranges::lower_bound(goals_, goal.key(), {},
                                          [](const auto& known) { return known.first.key(); });
    if (place == goals_.end() || place->first != goal) {
      refuse_reductions_for(goal, problem_->options);
      place = goals_.emplace(place, goal, false);
    }
    place->second |= met;
  }
}

void Expander::pack_goals(fields::Packer& packer) const {
  for (const auto& [goal, met] : goals_) {
    packer.word(goal);
    packer.number(met ? 1 : 0);
  }
}

std::uint64_t Expander::name_after_step(std::uint64_t fingerprint) {
  goals_ = entered_goals_;
  absorb_goals(context_.goals);
  context_.goals.clear();
  if (context_.failure) return unchanged;
  if (fingerprint != explorable::Stepper::unchanged) return name_from(fingerprint);
  return goals_ == entered_goals_ ? unchanged : name();
}

std::uint64_t Expander::name_from(std::uint64_t fingerprint) {
  const ExploreOptions& options = problem_->options;
  std::uint64_t hash = fingerprint;
  if (options.exact || options.symmetry) {
    stepper_->outline(outline_);
    for (const auto& [goal, met] : goals_) {
      outline_.word(goal.key());
      outline_.word(met ? 1 : 0);
    }
    hash = canon_.settle(outline_);
  } else {
    for (const auto& [goal, met] : goals_) hash = base::scramble(hash + goal.key() + (met ? 1 : 0));
  }
  if (options.fingerprint_bits < 64)
    hash = base::scramble((hash >> (64 - options.fingerprint_bits)) + 1);
  if (options.exact) return problem_->exact_names->name_of(canon_.identity(), hash);
  return hash != 0 ? hash : 1;
}

Evidence Expander::evidence() {
  choices_.note_clock(context_.result);
  Evidence evidence = evidence_;
  evidence.add(tally_);
  return evidence;
}

}  // namespace simcheck::detail::explore::stateful
