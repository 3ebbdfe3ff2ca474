#include <algorithm>
#include <bit>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/cluster/stepper/learner.hpp>
#include <simcheck/core/systems/cluster/world/faults.hpp>

namespace simcheck::detail::cluster::stepper {
namespace {

using world::Slot;

/// What kind of step an action is. Its handle has this on top, and then a slot or, for a fault, a
/// place in its world's list.
enum class Move : std::uint8_t { event, drop, duplicate, fault, check };

constexpr std::uint64_t handle_of(Move move, std::size_t index) {
  return (std::uint64_t{static_cast<std::uint8_t>(move)} << 32) | index;
}

/// The first word of a memo's key.
constexpr std::uint32_t step_of(Move move, std::uint32_t index = 0) {
  return (index << 3) | static_cast<std::uint32_t>(move);
}

/// Only the first 64 slots can be asleep.
constexpr std::uint64_t sleep_bit(Slot slot) { return slot < 64 ? std::uint64_t{1} << slot : 0; }

PartTables& tables_of(const explorable::StepperSetup& setup) {
  if (*setup.shared == nullptr) *setup.shared = std::make_unique<PartTables>();
  return static_cast<PartTables&>(**setup.shared);
}

class ClusterStepper final : public explorable::Stepper {
 public:
  ClusterStepper(std::unique_ptr<UserParts> parts, const explorable::StepperSetup& setup)
      : setup_(setup),
        worlds_(tables_of(setup).worlds),
        events_(tables_of(setup).events),
        live_(std::move(parts), tables_of(setup), setup.type->judges_end),
        layout_(live_.layout()),
        settle_(live_.user().world().plan().settle),
        learner_(live_, memo_, setup),
        state_(live_.capture()),
        // A message that is left in flight must hold up no other, and have no deadline to force it.
        // Nor may it keep a run from an end that is judged.
        skips_idle_deliveries_(setup.reduces && !layout_.fifo && !layout_.timed),
        // A bound could cut off the one order of two steps that is tried.
        sleeps_(setup.reduces && setup.breadth_first && setup.within_bounds == nullptr) {}

  void pack(fields::Packer& packer) const override { state_.pack(packer, layout_); }
  void identify(explorable::IdentityWriter& writer) const override {
    writer.restart();
    state_.identify(writer, layout_);
  }
  [[nodiscard]] std::uint64_t fingerprint() const override {
    return never_unchanged(state_.fingerprint());
  }
  void update_instance() override {
    live_.load(state_);
    live_.forget();
  }

  void enter(fields::Unpacker& unpacker) override {
    entered_.unpack(unpacker, layout_, worlds_, events_);
    entered_check_ = nullptr;
    commuting_ = entered_.asleep;
    rewind();
  }

  void rewind() override { state_ = entered_; }

  explorable::Outlook survey(Actions& enabled) override {
    Ticks first_due = never;
    first_deadline_ = never;
    ready_.clear();
    for (Slot slot = 0; slot < entered_.slots.size(); ++slot) {
      const Pending& pending = entered_.slots[slot];
      if (!entered_.is_ready(pending)) continue;
      ready_.push_back(slot);
      first_due = std::min(first_due, pending.due());
      if (entered_.world->bounded) first_deadline_ = std::min(first_deadline_, pending.deadline);
    }
    list_events(enabled);
    list_faults(enabled);

    const bool goes_on =
        (!ready_.empty() && first_due <= entered_.end) || entered_.world->can_stabilise;
    explorable::Outlook outlook{.idle = !goes_on, .asynchronous = !entered_.world->bounded};
    if (entered_.world->state.stable || setup_.within_bounds != nullptr) {
      outlook.idle = outlook.idle || check_entered().settled;
      outlook.within_bounds = check_entered().within_bounds;
    }
    return outlook;
  }

  std::uint64_t try_step(const Action& action, Step& step) override {
    const auto move = static_cast<Move>(action.handle >> 32);
    const auto index = static_cast<std::uint32_t>(action.handle);
    const Slot slot = move == Move::fault ? world::no_slot : index;
    Ticks time = move == Move::event ? entered_.slots[slot].earliest : 0;
    if (entered_.world->bounded) time = step.when({time}, {first_deadline_}, {time}).ticks;

    const Effect& effect = effect_of(action, move, index, time);
    if (!state(effect, step)) return unchanged;
    const std::uint64_t asleep = sleeps_ ? sleepers_after(effect, move, slot) : 0;
    if (skips_idle_deliveries_ && can_skip(effect, move, slot)) return unchanged;

    apply(effect, move, slot, time);
    state_.asleep = asleep;
    state(effect.changes_view ? check(state_) : check_entered(), step);
    return fingerprint();
  }

  void add_tallies(const TallySink& add) override {
    for (Statements& stated : learner_.statements()) {
      if (stated.uses > 0) add(stated.tally, stated.uses);
    }
  }

 private:
  void list_events(Actions& enabled) const {
    for (const Slot slot : ready_) {
      const Pending& pending = entered_.slots[slot];
      const world::Event& event = pending.part->event;
      const bool asleep = (entered_.asleep & sleep_bit(slot)) != 0;
      if (asleep || pending.earliest > first_deadline_ || event.name.empty()) continue;
      Action& action = enabled.add(pending.part->action);
      action.handle = handle_of(Move::event, slot);
      if ((entered_.world->down & bit_of(event.to)) != 0) action.verb = world::miss_verb;
    }
  }

  void list_faults(Actions& enabled) const {
    const WorldPart& world = *entered_.world;
    const auto list_others = [&](std::size_t first, std::size_t end) {
      for (std::size_t index = first; index < end; ++index) {
        enabled.add(world.faults[index].action).handle = handle_of(Move::fault, index);
      }
    };
    list_others(0, world.faults_before_drop);
    if (world.droppable != 0) list_on_messages(enabled, Move::drop, Fault::drop, world.droppable);
    if (world.duplicable != 0) {
      list_on_messages(enabled, Move::duplicate, Fault::duplicate, world.duplicable);
    }
    list_others(world.faults_before_drop, world.faults.size());
  }

  void list_on_messages(Actions& enabled, Move move, Fault fault, LinkBits links) const {
    const Word verb = world::kind_of(fault).verb;
    for (const Slot slot : ready_) {
      const EventPart& part = *entered_.slots[slot].part;
      if ((part.link & links) == 0) continue;
      Action& action = enabled.add(part.action);
      action.verb = verb;
      action.fault = true;
      action.handle = handle_of(move, slot);
    }
  }

  /// The key of an event has its receiver, the system, and as much of the world as a handler can
  /// see. That of a fault has the whole world, and only has the system if a node's code can run.
  [[nodiscard]] Memo::Key key_of(Move move, std::uint32_t index) const {
    const WorldPart& world = *entered_.world;
    if (move == Move::event) {
      const EventPart& part = *entered_.slots[index].part;
      return {step_of(move, part.id), world.setting, entered_.system,
              entered_.nodes[part.event.to.index]};
    }
    if (move != Move::fault) return {step_of(move), world.id, no_part, no_part};
    const NodeBits nodes = world.faults[index].nodes;
    if (nodes == 0) return {step_of(move, index), world.id, no_part, no_part};
    return {step_of(move, index), world.id, entered_.system,
            entered_.nodes[std::countr_zero(nodes)]};
  }

  const Effect& effect_of(const Action& action, Move move, std::uint32_t index, Ticks time) {
    const Memo::Key key = key_of(move, index);
    const Slot slot = move == Move::fault ? world::no_slot : index;
    answers_.clear();
    ++steps_;
    const Effect* known = memo_.find(key, entered_, *setup_.choices, answers_);
    if (known != nullptr) [[likely]] {
      const bool on_message = move == Move::drop || move == Move::duplicate;
      const LinkBits unknown = on_message ? 0 : ~known->links_known;
      if (unknown == 0 || (entered_.links_in_use(slot) & unknown) == 0) return *known;
    }

    require_that_the_memo_pays();
    NodeBits touched = 0;
    if (move == Move::event) touched = bit_of(entered_.slots[slot].part->event.to);
    if (move == Move::fault) touched = entered_.world->faults[index].nodes;
    const NodeBits lowest = touched & (0 - touched);
    return learner_.learn_step(
        entered_, {key, action, slot, lowest, touched, move != Move::event, time}, answers_);
  }

  /// If nearly every state has a part of its own, as when the system keeps a history, the memo only
  /// takes time and memory. A miss costs about three whole-state steps. Early on all steps miss, so
  /// there is no verdict until the memo takes some tens of megabytes.
  void require_that_the_memo_pays() const {
    constexpr std::size_t trial = 200'000;
    if (!setup_.reduces && memo_.size() > trial && memo_.size() > steps_ / 3) {
      throw explorable::Unsuitable{"few of its steps repeat"};
    }
  }

  const Effect& check(const CompactState& state) {
    const Memo::Key key(step_of(Move::check), state.world->setting, state.system, no_part);
    const Effect* known = memo_.find(key, state, *setup_.choices, answers_);
    return known != nullptr ? *known : learner_.learn_check(state, key);
  }

  const Effect& check_entered() {
    if (entered_check_ == nullptr) entered_check_ = &check(entered_);
    return *entered_check_;
  }

  /// Repeats to the step what the effect stated. False if that was a failure.
  bool state(const Effect& effect, Step& step) {
    Statements& stated = learner_.statements()[effect.statements];
    ++stated.uses;
    for (const auto& [goal, met] : stated.goals) step.eventually(goal, met);
    if (stated.failure) [[unlikely]] {
      step.fail(*stated.failure);
    }
    return !stated.failure;
  }

  /// A state that still has a message can do all that the same state without it can. So losing a
  /// message, or delivering it to no effect, leads to nothing new.
  [[nodiscard]] bool can_skip(const Effect& effect, Move move, Slot slot) const {
    if (move == Move::fault || move == Move::duplicate) return false;
    return move == Move::drop || (entered_.slots[slot].part->link != 0 && !effect.changes_view &&
                                  effect.world == nullptr && effect.added.empty());
  }

  void apply(const Effect& effect, Move move, Slot slot, Ticks time) {
    state_ = entered_;
    if (time != 0) state_.pass_time(time);
    state_.parts_hash += effect.hash_change;
    if (effect.system != no_part) state_.system = effect.system;
    for (const auto& [node, part] : effect.nodes) state_.nodes[node.index] = part;
    if (effect.world != nullptr) change_world(*effect.world);

    if (move == Move::duplicate) return state_.duplicate(slot, layout_);
    if (move != Move::fault) state_.remove(slot, layout_);
    if (!effect.cancelled.empty() || effect.links_lost != 0) remove_others(effect);
    for (const Pending& pending : effect.added) state_.add(pending, layout_);
  }

  void change_world(const WorldPart& world) {
    state_.world = &world;
    if (world.state.stable == entered_.world->state.stable) return;
    state_.end = settle_;
    state_.rehash_events();
  }

  void remove_others(const Effect& effect) {
    for (Slot slot = 0; slot < state_.slots.size(); ++slot) {
      const EventPart* part = state_.slots[slot].part;
      if (part == nullptr) continue;
      if ((part->link & effect.links_lost) != 0 ||
          std::ranges::count(effect.cancelled, part) != 0) {
        state_.remove(slot, layout_);
      }
    }
  }

  /// Sleep sets. Say an event changes and reads only its own node, and this step leaves that node,
  /// the system and the world alone. The two then commute. If the event was tried first, a
  /// breadth-first search comes to the state after both by that order first, and need not try the
  /// other.
  std::uint64_t sleepers_after(const Effect& effect, Move move, Slot slot) {
    const bool shares_nothing =
        effect.world == nullptr && effect.system == no_part && !entered_.world->bounded;
    if (!shares_nothing || move != Move::event) return 0;
    std::uint64_t asleep = 0;
    for (std::uint64_t left = commuting_; left != 0; left &= left - 1) {
      const auto other = static_cast<Slot>(std::countr_zero(left));
      const NodeId node = entered_.slots[other].part->event.to;
      if ((effect.touched & bit_of(node)) == 0) asleep |= sleep_bit(other);
    }
    if (!effect.chose && std::has_single_bit(effect.touched)) commuting_ |= sleep_bit(slot);
    return asleep;
  }

  explorable::StepperSetup setup_;
  PartIndex<WorldPart> worlds_;
  PartIndex<EventPart> events_;
  LiveCluster live_;
  Layout layout_;
  Ticks settle_;
  Memo memo_;
  Learner learner_;
  CompactState state_;
  bool skips_idle_deliveries_;
  bool sleeps_;
  std::uint64_t steps_ = 0;

  // The state that was entered.
  CompactState entered_;
  const Effect* entered_check_ = nullptr;
  std::vector<Slot> ready_;
  Ticks first_deadline_ = never;
  std::uint64_t commuting_ = 0;  // Events that are asleep here, or were tried and could sleep next.

  std::vector<std::int64_t> answers_;  // To the choices of the step in progress.
};

}  // namespace

std::unique_ptr<explorable::Stepper> create_stepper(std::unique_ptr<UserParts> parts,
                                                    const explorable::StepperSetup& setup) {
  return std::make_unique<ClusterStepper>(std::move(parts), setup);
}

}  // namespace simcheck::detail::cluster::stepper
