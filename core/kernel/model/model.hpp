#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/kernel/model/hooks.hpp>
#include <simcheck/core/kernel/model/scheduler.hpp>
#include <simcheck/core/kernel/model/step.hpp>

// The model concept. Every kind of system is a model: it lists the actions that are enabled, and
// applies the one that a search picks. That is one step. While it applies an action it has a Step
// (step.hpp), through which it makes choices and states properties (check.hpp). A TypedInstance
// hides the model's class behind Instance, so that runs, searches and the shrinker are compiled
// once.
//
// A model is a class with these two members:
//
//     void actions(Actions&) const;        what is enabled now
//     void apply(const Action&, Step&);    do one of those
//
// and any of these:
//
//     struct Plan;                         with a field list, and passed to the constructor
//     enum class Bug { none, ... };        planted bugs, passed to the constructor after the plan
//     static std::string validate(const Plan&);   why a plan is impossible; empty if it is not
//     static void drop_script(Plan&);      removes scripted faults, leaving budget to take them
//     void declare(Check&) const;          names the properties that the start does not state
//     void start(Step&);                   runs before the first step
//     void check(Check&) const;            properties, after the start and after every step
//     void finish(Check&);                 properties, once nothing but faults can happen
//     bool done() const;                   if false when the run ends, that is a deadlock
//     std::optional<Action> calm() const;  what comes next if nothing unusual happens
//     std::optional<Action> draw(Scheduler&) const;   a random next action, without listing all
//     static constexpr bool preemptive;    if true, some runs are PCT's although there is a `draw`
//     Instant now() const;
//     Timing timing() const;
//     std::uint64_t max_steps() const;     where a run is cut off; by default 1,000
//     SIMCHECK_FIELDS(...)                 or `std::string save() const` and `load(text)`
//     auto observe() const;                the state as people should see it, as any field type
//     std::uint64_t abstract_state() const;   a coarse summary whose novelty guides fuzzing
//
// `calm` and `draw` return an enabled action, or nothing to end the run. hooks.hpp refuses a member
// with one of these names that would be passed over, and explorable/stepper.hpp has the members
// that only the model checker uses.
//
// simcheck's own kinds of system may also have these. Their prefix keeps them apart from any member
// of a user's.
//
//     static std::vector<std::string> simcheck_hooks();   the hooks of the user's class within
//     bool simcheck_awaits_goals() const;  an `eventually` is still to be stated in this run
//     void simcheck_verify() const;        asserts its own invariants, in audited runs
//     void simcheck_on_break();            `replay --break-at` has reached its step
//     static constexpr bool simcheck_reports_actors;   `draw` tells the scheduler who is ready
//     static constexpr bool simcheck_isolated;         each run needs a process of its own
//     static constexpr double simcheck_hang_seconds;   how long a step may take
namespace simcheck {
class Catalogue;
}

namespace simcheck::detail::model {

struct NoPlan {};

template <class M>
struct PlanTraits {
  using Type = NoPlan;
};
template <class M>
  requires requires { typename M::Plan; }
struct PlanTraits<M> {
  using Type = typename M::Plan;
};

template <class M>
using PlanOf = typename PlanTraits<M>::Type;

template <class M>
concept HasPlan = !std::same_as<PlanOf<M>, NoPlan>;
template <class M>
concept HasBugs = std::is_enum_v<typename M::Bug>;
template <class M>
concept ListsActions = requires(M& model, Actions& actions) { model.actions(actions); };
template <class M>
concept AppliesActions =
    requires(M& model, const Action& action, Step& step) { model.apply(action, step); };
template <class M>
concept HasCalm = requires(M& model) { model.calm(); };
template <class M>
concept HasDraw = requires(M& model, Scheduler& scheduler) { model.draw(scheduler); };
template <class M>
concept HasClock = requires(const M& model) {
  { model.now() } -> std::same_as<Instant>;
};
template <class M>
concept SavesText = requires(M& model, const std::string& text) {
  { std::as_const(model).save() } -> std::same_as<std::string>;
  model.load(text);
};
template <class M>
concept ListsState = fields::HasFields<M> || fields::SelfCoded<M>;
template <class M>
concept Observable = requires(const M& model) { model.observe(); };

inline constexpr std::uint64_t default_max_steps = 1000;

/// The hooks that the user wrote, once they have been checked.
template <class M>
std::vector<std::string> hooks_of() {
  if constexpr (requires { M::simcheck_hooks(); }) {
    return M::simcheck_hooks();
  } else {
    std::vector<std::string> found =
        checked_hooks<M, Call<hook::declare, Check&>, Call<hook::start, Step&>,
                      Call<hook::check, Check&>, Call<hook::finish, Check&>, Call<hook::done>,
                      Call<hook::validate, const PlanOf<M>&>, Call<hook::drop_script, PlanOf<M>&>,
                      Call<hook::calm>, Call<hook::draw, Scheduler&>, Call<hook::now>,
                      Call<hook::timing>, Call<hook::max_steps>, Call<hook::observe>,
                      Call<hook::abstract_state>, Call<hook::catalogue, Catalogue&>,
                      Call<hook::within_search_bounds>>();
    // A `now` that gives anything but an Instant is no clock of ours.
    if (!HasClock<M>) std::erase(found, "now");
    return found;
  }
}

// The optional members, with their defaults.

/// A model need not be movable, so this is the only way to build one.
template <class M>
M make_model([[maybe_unused]] const PlanOf<M>& plan, [[maybe_unused]] std::size_t bug) {
  if constexpr (HasBugs<M> && HasPlan<M>) {
    return M{plan, static_cast<typename M::Bug>(bug)};
  } else if constexpr (HasBugs<M>) {
    return M{static_cast<typename M::Bug>(bug)};
  } else if constexpr (HasPlan<M>) {
    return M{plan};
  } else {
    return M{};
  }
}

template <class M>
void start_model(M& model, Step& step) {
  Check& check = step;
  if constexpr (requires { model.declare(check); }) model.declare(check);
  if constexpr (requires { model.start(step); }) model.start(step);
}

template <class M>
void check_model(M& model, Check& check) {
  if constexpr (requires { model.check(check); }) model.check(check);
}

template <class M>
void finish_model(M& model, Check& check) {
  if constexpr (requires { model.done(); }) {
    check.always("deadlock", model.done(), "nothing more can happen, and the model is not done");
  }
  if constexpr (requires { model.finish(check); }) model.finish(check);
}

template <class M>
std::uint64_t max_steps_of(const M& model) {
  if constexpr (requires { model.max_steps(); }) {
    return model.max_steps();
  } else {
    return default_max_steps;
  }
}

/// The frame in which states that differ only by the passing of time are the same.
template <class M>
fields::TimeFrame time_frame_of(const M& model) {
  fields::TimeFrame frame;
  if constexpr (HasClock<M> && requires { model.timing(); }) {
    frame.ignored = model.timing() == Timing::asynchronous;
    frame.origin = model.now();
  }
  return frame;
}

}  // namespace simcheck::detail::model
