#pragma once

#include <algorithm>
#include <limits>
#include <tuple>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/model/model.hpp>
#include <simcheck/core/systems/parallel/sequential_engine.hpp>

namespace simcheck::detail::parallel {

template <class U>
struct BugsOf {};
template <model::HasBugs U>
struct BugsOf<U> {
  using Bug = typename U::Bug;
};

/// A universe as an ordinary model, in which one action is enabled: the next event.
template <class U>
class UniverseModel : public BugsOf<U> {
 public:
  using Plan = model::PlanOf<U>;

  /// Takes what the universe takes: its plan and its bug, if it has them.
  template <class... Arguments>
    requires(!std::same_as<Arguments, UniverseModel> && ...)
  explicit UniverseModel(const Arguments&... arguments) : universe_{arguments...} {}

  static std::string validate([[maybe_unused]] const Plan& plan) {
    if constexpr (requires { U::validate(plan); }) return U::validate(plan);
    return {};
  }

  static std::vector<std::string> simcheck_hooks() { return hooks_of<U>(); }

  void start(Step& step) { engine_ = SequentialEngine<U>(initial_state_of(universe_, step), {}); }

  [[nodiscard]] std::optional<Action> calm() const {
    const Message<U>* next = engine_.next();
    return next != nullptr ? std::optional(next->action()) : std::nullopt;
  }
  [[nodiscard]] std::optional<Action> draw(Scheduler& /*scheduler*/) const { return calm(); }

  void actions(Actions& enabled) const {
    if (const std::optional<Action> next = calm()) enabled.add(*next);
  }

  void apply(const Action& /*action*/, Step& step) {
    const Message<U>& message = *engine_.next();
    now_ = message.stamp.time;
    if (step.trace() != nullptr) step.trace()->receive(SequentialEngine<U>::trace_id(message));
    engine_.effects().step = &step;
    engine_.advance(universe_, nullptr);
    for (const auto& [counter, amount] : engine_.effects().notes.counts) {
      step.count(counter, amount);
    }
  }

  void finish(Check& check) const
    requires requires(const U& universe, const Census<U>& census) {
      universe.finish(census, check);
    }
  {
    Census<U> census;
    engine_.population().for_each([&census](ActorId actor, const LogicalProcess<U>& process) {
      if (process.state) census.emplace(actor, *process.state);
    });
    universe_.finish(census, check);
  }

  [[nodiscard]] Instant now() const { return now_; }

  /// The horizon ends a run.
  static std::uint64_t max_steps() { return std::numeric_limits<std::uint32_t>::max(); }

  [[nodiscard]] Value to_value() const { return simcheck::to_value(saved()); }
  void identify(auto& sink) const { fields::identify(sink, saved()); }

  void from_value(const Value& value) {
    Saved state;
    simcheck::from_value(value, state);
    const std::string problem = problem_with(state);
    if (!problem.empty()) throw InputError(problem, value.line);

    InitialState<U> initial{
        {}, std::move(state.letters), {state.founders.size(), universe_.horizon()}};
    for (SavedActor& founder : state.founders) initial.founders.push_back(founder.process());
    engine_ = SequentialEngine<U>(std::move(initial), {});
    for (auto& [actor, descendant] : state.descendants) {
      engine_.population()[actor] = descendant.process();
    }
    engine_.drop_undeliverable();
    now_ = state.now;
  }

 private:
  struct SavedActor {
    std::optional<typename U::Actor> state;
    std::uint64_t sent = 0;
    SIMCHECK_FIELDS(state, sent)

    LogicalProcess<U> process() { return {std::move(state), {sent, {}}}; }
  };

  struct Saved {
    Instant now;
    std::vector<SavedActor> founders;
    std::map<ActorId, SavedActor> descendants;
    std::vector<Message<U>> letters;  // The pending messages, under the name that snapshots use.
    SIMCHECK_FIELDS(now, founders, descendants, letters)
  };

  [[nodiscard]] Saved saved() const {
    Saved state{now_, {}, {}, engine_.effects().pending.in_order()};
    engine_.population().for_each([&state](ActorId actor, const LogicalProcess<U>& process) {
      SavedActor copy{process.state, process.progress.sent};
      if (!actor.is_descendant()) {
        state.founders.push_back(std::move(copy));
      } else if (copy.state) {
        state.descendants.emplace(actor, std::move(copy));
      }
    });
    return state;
  }

  [[nodiscard]] std::string problem_with(const Saved& state) const {
    for (const auto& descendant : state.descendants) {
      if (!descendant.first.is_descendant()) return show(descendant.first) + " is no descendant";
    }
    for (const Message<U>& message : state.letters) {
      const bool creates = message.purpose == Purpose::create;
      const bool to_founder = message.receiver.number() < state.founders.size();
      std::string problem;
      if (!message.receiver.is_descendant() && (creates || !to_founder)) {
        problem = "is to an impossible actor";
      } else if (message.purpose == Purpose::cancel || creates != (message.newborn != nullptr)) {
        problem = "has the wrong purpose";
      } else if (message.stamp.time < state.now || message.stamp.time > universe_.horizon()) {
        problem = "is not due between now and the horizon";
      }
      if (!problem.empty()) return fmt::format("the message {} {}", show(message.stamp), problem);
    }
    return {};
  }

  U universe_;
  SequentialEngine<U> engine_;
  Instant now_;
};

}  // namespace simcheck::detail::parallel
