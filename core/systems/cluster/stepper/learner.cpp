#include <algorithm>

#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/systems/cluster/stepper/learner.hpp>

namespace simcheck::detail::cluster::stepper {

Learner::Learner(LiveCluster& live, Memo& memo, const explorable::StepperSetup& setup)
    : live_(&live), memo_(&memo), setup_(setup) {}

/// Calls `call(step)`, leaves what it looked at in `dependencies_`, and returns the number of what
/// it stated.
template <class Call>
std::uint32_t Learner::observe(NodeBits keyed, const Call& call) {
  seen_ = keyed;
  dependencies_.clear();
  Statements stated;
  model::StepContext context(stated.tally, {.choices = this, .clock = setup_.instance});
  context.list_names();
  context.begin_step(1);
  Step step(context);
  const model::CurrentStep current(step);
  live_->user().track_reads(&reads_);
  try {
    call(step);
  } catch (const model::Rejected&) {
    context.undecided = true;
  } catch (...) {
    context.fail(model::current_exception_failure());
  }
  live_->user().track_reads(nullptr);
  note_reads();
  if (context.undecided) throw explorable::Unsuitable{"it gives some runs up"};
  if (context.result.read_clock) throw explorable::Unsuitable{"it reads a clock"};

  // The model checker reports neither of these, and they would make few statements alike.
  stated.tally.counters.clear();
  stated.tally.maxima.clear();
  stated.goals = std::move(context.goals);
  stated.failure = std::move(context.failure);
  packer_.truncate();
  fields::pack(packer_, stated);
  const auto [known, is_new] = numbers_.try_emplace(
      std::string(packer_.bytes().begin(), packer_.bytes().end()), statements_.size());
  if (is_new) statements_.push_back(std::move(stated));
  return known->second;
}

void Learner::depend_on(NodeId node) {
  if ((seen_ & bit_of(node)) != 0) return;
  seen_ |= bit_of(node);
  dependencies_.push_back({Dependency::On::node, node, {}, state_->nodes[node.index]});
}

void Learner::note_reads() {
  for (const NodeId node : reads_) depend_on(node);
  reads_.clear();
}

std::int64_t Learner::answer(const model::ChoiceRequest& request) {
  using Kind = model::ChoiceRequest::Kind;
  if (request.kind == Kind::delay) return request.usual;
  if (request.kind == Kind::time && time_) return *std::exchange(time_, std::nullopt);
  note_reads();
  std::int64_t value = 0;
  if (answers_.empty()) {
    value = setup_.choices->answer(request);
  } else {
    value = answers_.front();
    answers_ = answers_.subspan(1);
  }
  dependencies_.push_back({Dependency::On::choice, {}, request, static_cast<std::uint64_t>(value)});
  return value;
}

const Effect& Learner::learn_step(const CompactState& state, const Lesson& lesson,
                                  std::span<const std::int64_t> answers) {
  live_->load(state);
  state_ = &state;
  time_ = lesson.time;
  answers_ = answers;
  const bool on_event = lesson.event != world::no_slot;
  const Action action = on_event ? live_->action_on(lesson.event, lesson.action) : lesson.action;
  const std::uint32_t stated = observe(lesson.keyed, [&](Step& step) {
    for (NodeId node; node.index < max_nodes; ++node.index) {
      if ((lesson.touched & bit_of(node)) != 0) depend_on(node);
    }
    setup_.instance->apply(action, step);
  });

  Effect effect;
  if (statements_[stated].failure) {
    live_->forget();
  } else {
    effect = live_->effect_since(state, lesson.event, lesson.touched);
  }
  effect.statements = stated;
  effect.touched = seen_;
  effect.chose = std::ranges::count(dependencies_, Dependency::On::choice, &Dependency::on) != 0;
  if (effect.world != nullptr && !lesson.keyed_on_world) {
    dependencies_.push_back({.on = Dependency::On::world, .value = state.world->id});
  }
  // Only a change in the world can lose messages, and a step that fails leads nowhere.
  if (effect.world == nullptr && effect.links_lost == 0) effect.links_known = ~LinkBits{0};
  return memo_->add(lesson.key, dependencies_, std::move(effect));
}

const Effect& Learner::learn_check(const CompactState& state, Memo::Key key) {
  live_->load_view(state);
  state_ = &state;
  time_.reset();
  answers_ = {};
  Effect effect;
  effect.statements = observe(0, [&](Step& step) {
    setup_.instance->check(step);
    if (step.failed()) return;
    effect.settled = live_->user().has_settled();
    if (setup_.within_bounds != nullptr)
      effect.within_bounds = setup_.within_bounds(*setup_.instance);
  });
  return memo_->add(key, dependencies_, std::move(effect));
}

}  // namespace simcheck::detail::cluster::stepper
