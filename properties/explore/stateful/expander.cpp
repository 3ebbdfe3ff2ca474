#include <fmt/format.h>

#include <algorithm>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/model/ending.hpp>
#include <simcheck/properties/explore/distributed/trap.hpp>
#include <simcheck/properties/explore/stateful/expander.hpp>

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

/// Adds `once` that many times, by doubling it.
void add_times(model::Tally& sum, model::Tally once, std::uint64_t times) {
  for (; times != 0; times /= 2) {
    if (times % 2 != 0) sum.add(once);
    once.add(model::Tally(once));
  }
}

}  // namespace

Expander::Expander(const Problem& problem, std::size_t start)
    : problem_(&problem),
      choices_(evidence_.doubts),
      copy_(problem, start, choices_, problem.interned),
      stepper_(&copy_.stepper()),
      has_plain_options_(!problem.options.exact && !problem.options.symmetry &&
                         problem.options.fingerprint_bits == 64) {
  // Only a tally that knows of a declared property notes that a step has stated it.
  for (const Word name : problem.unstated) copy_.step.declare(PropertyKind::always, name);
  absorb_goals(copy_.start().judgement().goals);
  for (const Catalogue::Entry& entry : problem.catalogue.entries()) {
    unseen_.emplace_back(entry.action.key(), &entry.action);
  }
  std::ranges::sort(unseen_);
  note_unseen_verbs();
}

void Expander::enter(fields::Unpacker& unpacker, std::uint64_t depth) {
  entered_goals_.resize(unpacker.number());
  for (auto& [goal, met] : entered_goals_) {
    goal = unpacker.word();
    met = unpacker.number() != 0;
  }
  if (!goals_.empty() || !entered_goals_.empty()) goals_ = entered_goals_;
  stepper_->enter(unpacker);

  copy_.context.begin_step(static_cast<std::uint32_t>(depth + 1));
  copy_.context.failure.reset();
  enabled_.clear();
  try {
    if (!careful_) {
      look_around();
    } else if (std::optional<model::Failure> crash =
                   distributed::trapped([this] { look_around(); })) {
      copy_.context.fail(*crash);
    }
  } catch (...) {
    copy_.fail_by_exception();
  }
  copy_.context.undecided = false;
  is_plain_ = has_plain_options_ && goals_.empty() && !end_of_time_;
}

inline void Expander::look_around() {
  const explorable::Outlook outlook = stepper_->survey(enabled_);
  choices_.set_asynchronous(outlook.asynchronous);
  evidence_.asynchronous |= outlook.asynchronous;
  if (!unseen_.empty()) note_enabled();
  end_of_time_.reset();
  if (outlook.idle) judge_end();
  if (!outlook.within_bounds) {
    ++evidence_.out_of_bounds;
    enabled_.clear();
  }
}

void Expander::judge_end() {
  ++evidence_.endings;
  // With absolute times there would be no end to the states, unless the search stops where runs do.
  if (problem_->absolute_time) end_of_time_ = copy_.instance().now();
  stepper_->rewind();
  if (problem_->has_final_properties()) {
    stepper_->update_instance();
    model::state_final_properties(copy_.instance(), copy_.step);
    absorb_goals(copy_.context.goals);
    copy_.context.goals.clear();
  }
  for (const auto& [goal, met] : goals_) {
    if (!met) copy_.context.fail(model::missed_goal(goal));
  }
  goals_ = entered_goals_;
  const explorable::Explorable& model = problem_->explorable();
  if (model.has_destructor && model.create_own_stepper == nullptr && !failure()) destroy_a_copy();
  stepper_->rewind();
}

/// A run that ends destroys its model, and the destructor may crash or state a property.
void Expander::destroy_a_copy() {
  fields::Packer packer;
  stepper_->pack(packer);
  fields::Unpacker unpacker(packer.bytes().data());
  const std::unique_ptr<model::Instance> instance = copy_.instance().fresh();
  try {
    create_stepper(*problem_, *instance, choices_, false)->enter(unpacker);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it cannot be loaded unstarted.
  }
}

void Expander::list_names(bool listing) {
  copy_.context.listing = listing;
  if (listing) copy_.context.list_names();
}

void Expander::trap_each_step(bool careful) {
  careful_ = careful;
  choices_.set({});
  copy_.context.goals.clear();
}

std::uint64_t Expander::try_trapped_step(const Action& action) {
  std::uint64_t fingerprint = unchanged;
  const auto crash =
      distributed::trapped([&] { fingerprint = stepper_->try_step(action, copy_.step); });
  if (crash) copy_.context.fail(*crash);
  return fingerprint;
}

void Expander::note_enabled() {
  for (const Action& action : enabled_) {
    if (!unseen_verbs_[action.verb.key() % unseen_verbs_.size()]) continue;
    const std::pair<std::uint64_t, const Action*> least(action.key(), nullptr);
    const auto found = std::ranges::lower_bound(unseen_, least);
    if (found != unseen_.end() && found->first == least.first) {
      evidence_.actions.insert(found->second->text());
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
      has_met_goals_ = true;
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

std::uint64_t Expander::after_step(const Action& action, std::uint64_t fingerprint) {
  model::StepContext& context = copy_.context;
  if (!goals_.empty() || !context.goals.empty()) {
    goals_ = entered_goals_;
    absorb_goals(context.goals);
    context.goals.clear();
    is_plain_ = false;  // The next step must put the goals back.
  }
  if (std::exchange(context.undecided, false)) abandoned_ = true;
  if (end_of_time_ && !action.fault && copy_.instance().now() != *end_of_time_) {
    abandoned_ = true;
    context.failure.reset();
  }
  if (!arrived()) return unchanged;
  if (fingerprint != unchanged) return with_goals(fingerprint);
  return goals_ == entered_goals_ ? unchanged : this->fingerprint();
}

std::uint64_t Expander::up_to_symmetry() {
  stepper_->tokenise(tokens_);
  const std::uint64_t hash = canonical_.settle(tokens_);
  if (problem_->options.exact) {
    identity_.restart();
    fields::identify(identity_, canonical_.identity());
  }
  return hash;
}

std::uint64_t Expander::with_goals(std::uint64_t fingerprint) {
  const ExploreOptions& options = problem_->options;
  std::uint64_t hash = fingerprint;
  if (options.symmetry) {
    hash = up_to_symmetry();  // There are no goals.
  } else if (options.exact) {
    stepper_->identify(identity_);
    identity_.word(goals_.size());
  }
  for (const auto& [goal, met] : goals_) {
    hash = base::scramble(hash + goal.key() + (met ? 1 : 0));
    if (options.exact) fields::identify(identity_, std::pair(goal, met));
  }
  if (options.fingerprint_bits < 64) {
    hash = base::scramble((hash >> (64 - options.fingerprint_bits)) + 1);
  }
  return hash != unchanged ? hash : 1;
}

Evidence Expander::take_evidence() {
  evidence_.tally = copy_.tally;
  stepper_->add_tallies([this](const model::Tally& once, std::uint64_t times) {
    add_times(evidence_.tally, once, times);
  });
  evidence_.read_clock = copy_.context.result.read_clock || copy_.start().last_result().read_clock;
  return std::move(evidence_);
}

}  // namespace simcheck::detail::explore::stateful
