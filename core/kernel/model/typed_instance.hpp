#pragma once

#include <memory>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/model/instance.hpp>
#include <simcheck/core/kernel/model/model.hpp>
#include <simcheck/core/kernel/model/plan_codec.hpp>

// The thin typed layer between a model's class and the compiled harness.
namespace simcheck::detail::model {

template <class M>
PlanOf<M> plan_from(const Value& value) {
  return PlanCodec<PlanOf<M>>::read(value);
}

template <class M>
class TypedInstance final : public Instance {
 public:
  TypedInstance(const Value& plan, std::size_t bug)
      : TypedInstance(std::make_shared<const PlanOf<M>>(plan_from<M>(plan)), bug) {}
  TypedInstance(std::shared_ptr<const PlanOf<M>> plan, std::size_t bug)
      : plan_(std::move(plan)), bug_(bug), model_(make_model<M>(*plan_, bug)) {}

  [[nodiscard]] std::unique_ptr<Instance> fresh() const override {
    return std::make_unique<TypedInstance>(plan_, bug_);
  }

  M& model() { return model_; }

  void start(Step& step) override { start_model(model_, step); }
  void actions(Actions& enabled) override { model_.actions(enabled); }
  void apply(const Action& action, Step& step) override { model_.apply(action, step); }
  void check(Check& check) override { check_model(model_, check); }
  void finish(Check& check) override { finish_model(model_, check); }

  bool done() override {
    if constexpr (requires { model_.done(); }) return model_.done();
    return true;
  }

  [[nodiscard]] bool awaits_goals() const override {
    if constexpr (requires { model_.simcheck_awaits_goals(); })
      return model_.simcheck_awaits_goals();
    return false;
  }

  void verify() const override {
    if constexpr (requires { model_.simcheck_verify(); }) model_.simcheck_verify();
  }

  bool on_break() override {
    constexpr bool has_hook = requires { model_.simcheck_on_break(); };
    if constexpr (has_hook) model_.simcheck_on_break();
    return has_hook;
  }

  std::optional<Action> calm() override {
    if constexpr (HasCalm<M>) return model_.calm();
    return std::nullopt;
  }

  std::optional<Action> draw([[maybe_unused]] Scheduler& scheduler) override {
    if constexpr (HasDraw<M>) return model_.draw(scheduler);
    return std::nullopt;
  }

  [[nodiscard]] Ticks now() const override {
    if constexpr (HasClock<M>) return model_.now().ticks;
    return 0;
  }

  [[nodiscard]] std::uint64_t max_steps() const override { return max_steps_of(model_); }
  [[nodiscard]] fields::TimeFrame time_frame() const override { return time_frame_of(model_); }

  [[nodiscard]] std::uint64_t fingerprint([[maybe_unused]] fields::TimeFrame frame) const override {
    if constexpr (ListsState<M>) {
      return fields::fingerprint(model_, frame);
    } else if constexpr (SavesText<M>) {
      return base::hash_bytes(model_.save());
    } else if constexpr (Observable<M>) {
      return fields::fingerprint(model_.observe(), frame);
    } else {
      return 0;
    }
  }

  [[nodiscard]] std::uint64_t abstract_state() const override {
    if constexpr (requires { model_.abstract_state(); }) {
      return model_.abstract_state();
    } else {
      return fingerprint(time_frame());
    }
  }

  [[nodiscard]] Value view() const override {
    if constexpr (Observable<M>) {
      return simcheck::to_value(model_.observe());
    } else {
      return save();
    }
  }

  [[nodiscard]] Value save() const override {
    if constexpr (SavesText<M>) {
      return Value::atom(model_.save());
    } else if constexpr (ListsState<M>) {
      return simcheck::to_value(model_);
    } else {
      return {};
    }
  }

  void load([[maybe_unused]] const Value& state) override {
    if constexpr (SavesText<M>) {
      model_.load(fields::expect_text(state));
    } else if constexpr (ListsState<M>) {
      simcheck::from_value(state, model_);
    }
  }

  bool run_unrecorded(StepContext& context, std::uint64_t limit, Actions& enabled,
                      StepObserver* observer) override {
    Scheduler& scheduler = *context.environment.scheduler;
    Heartbeat& heartbeat = *context.environment.heartbeat;
    Step step(context);
    const auto take = [&](const Action& action) {
      context.begin_step(context.number + 1);
      beat(heartbeat);
      if (action.fault) ++context.tally->faults[action.verb];
      model_.apply(action, step);
      if (!context.failure) check_model(model_, step);
      if (observer != nullptr) observer->after_step(action);
    };
    [[maybe_unused]] const bool draws = !scheduler.picks_every_step();
    while (!context.failure && !context.undecided && context.number < limit) {
      if constexpr (HasDraw<M>) {
        if (draws) {
          const std::optional<Action> action = model_.draw(scheduler);
          if (!action) return true;
          take(*action);
          continue;
        }
      }
      enabled.clear();
      model_.actions(enabled);
      const Action* action = scheduler.pick(enabled);
      if (action == nullptr) return true;
      take(*action);
    }
    return false;
  }

 private:
  std::shared_ptr<const PlanOf<M>> plan_;  // Outlives the model, which may keep a pointer to it.
  std::size_t bug_;
  M model_;
};

template <class M>
Value complete_plan(const Value& value) {
  const PlanOf<M> plan = plan_from<M>(value);
  if constexpr (requires { M::validate(plan); }) {
    const std::string problem = M::validate(plan);
    if (!problem.empty()) throw InputError("impossible plan: " + problem, value.line);
  }
  return PlanCodec<PlanOf<M>>::write(plan);
}

template <class M>
Value drop_script(const Value& value) {
  if constexpr (requires(PlanOf<M>& plan) { M::drop_script(plan); }) {
    PlanOf<M> plan = plan_from<M>(value);
    M::drop_script(plan);
    return PlanCodec<PlanOf<M>>::write(plan);
  } else {
    return value;
  }
}

/// Says what a class lacks to be a model, in one error and not in a cascade.
template <class M>
constexpr bool require_model() {
  constexpr bool plan_is_listed = fields::Struct<PlanOf<M>> || fields::SelfCoded<PlanOf<M>>;
  static_assert(ListsActions<M>,
                "simcheck: a model needs `void actions(simcheck::Actions&) const`");
  static_assert(AppliesActions<M>,
                "simcheck: a model needs `void apply(const simcheck::Action&, simcheck::Step&)`");
  static_assert(plan_is_listed, "simcheck: a model's Plan needs SIMCHECK_FIELDS");
  return ListsActions<M> && AppliesActions<M> && plan_is_listed;
}

template <class M>
ModelType describe_model() {
  ModelType type;
  if constexpr (require_model<M>()) {
    if constexpr (HasBugs<M>) {
      static_assert(fields::enumerator_name<typename M::Bug{}>() == "none",
                    "simcheck: a model's Bug must be an enum class that starts with `none`");
      const std::vector<std::string>& names = fields::enumerator_names<typename M::Bug>();
      type.bugs.assign(names.begin() + 1, names.end());
    }
    const PlanOf<M> plan{};
    type.plan_shape = fields::shape_of(plan);
    type.default_plan = simcheck::to_value(plan);
    type.optional_parameters = PlanCodec<PlanOf<M>>::optional_parameters();
    type.abbreviate_plan = PlanCodec<PlanOf<M>>::abbreviate;
    type.hooks = hooks_of<M>();
    type.timed = HasClock<M>;
    type.has_calm = HasCalm<M>;
    type.has_draw = HasDraw<M>;
    type.preemptive = requires { requires M::preemptive; };
    type.saves_state = SavesText<M> || ListsState<M>;
    type.judges_end = requires(M& model, Check& check) { model.finish(check); };
    type.reports_actors = requires { requires M::simcheck_reports_actors; };
    type.isolated = requires { requires M::simcheck_isolated; };
    if constexpr (requires { M::simcheck_hang_seconds; })
      type.hang_seconds = M::simcheck_hang_seconds;
    type.complete_plan = complete_plan<M>;
    type.drop_script = drop_script<M>;
    type.create = [](const Value& value, std::size_t bug) -> std::unique_ptr<Instance> {
      return std::make_unique<TypedInstance<M>>(value, bug);
    };
  }
  return type;
}

template <class M>
const ModelType& model_type() {
  static const ModelType type = describe_model<M>();
  return type;
}

}  // namespace simcheck::detail::model
