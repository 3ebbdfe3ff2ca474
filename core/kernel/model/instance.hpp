#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/fields/shape.hpp>
#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/kernel/model/step.hpp>

// A model without its C++ type, which is all that runs, searches and the shrinker see.
namespace simcheck::detail::model {

/// Sees each step of a run that nobody records, once its properties have been checked.
class StepObserver {
 public:
  virtual void after_step(const Action& action) = 0;

 protected:
  ~StepObserver() = default;
};

/// One live model. See model.hpp for what each member means.
class Instance : public ModelClock {
 public:
  Instance() = default;
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  virtual ~Instance() = default;

  /// Another of the same plan and bug, not yet started.
  [[nodiscard]] virtual std::unique_ptr<Instance> fresh() const = 0;

  virtual void start(Step& step) = 0;
  virtual void actions(Actions& enabled) = 0;
  virtual std::optional<Action> calm() = 0;
  virtual std::optional<Action> draw(Scheduler& scheduler) = 0;
  virtual void apply(const Action& action, Step& step) = 0;
  virtual void check(Check& check) = 0;
  virtual void finish(Check& check) = 0;

  [[nodiscard]] virtual bool done() = 0;
  [[nodiscard]] virtual bool awaits_goals() const = 0;
  virtual void verify() const = 0;
  /// False if the model has nothing of its own to do at a breakpoint.
  virtual bool on_break() = 0;

  [[nodiscard]] virtual std::uint64_t max_steps() const = 0;
  [[nodiscard]] virtual fields::TimeFrame time_frame() const = 0;

  /// Of the fields, the saved text or the observation, whichever comes first; else 0.
  [[nodiscard]] virtual std::uint64_t fingerprint(fields::TimeFrame frame) const = 0;
  [[nodiscard]] virtual std::uint64_t abstract_state() const = 0;

  /// The observation if there is one, or else what `save` gives.
  [[nodiscard]] virtual Value view() const = 0;

  /// Nil for a model that can only be restored by running its steps again.
  [[nodiscard]] virtual Value save() const = 0;
  virtual void load(const Value& state) = 0;

  /// The statically dispatched loop of a search: steps that the context's scheduler picks and that
  /// nobody records, until one fails or the step numbered `limit` is taken. `enabled` is scratch
  /// space. True if the model came to its own end.
  virtual bool run_unrecorded(StepContext& context, std::uint64_t limit, Actions& enabled,
                              StepObserver* observer) = 0;
};

/// A kind of model.
struct ModelType {
  std::vector<std::string> bugs;   // Without `none`, so the first is bug number 1.
  std::vector<std::string> hooks;  // The optional members that the user's class has.
  fields::Shape plan_shape;
  Value default_plan;
  Value optional_parameters;  // What else a plan may have. See plan_codec.hpp.

  bool timed = false;
  bool has_calm = false;
  bool has_draw = false;
  bool preemptive = false;
  bool saves_state = false;
  bool judges_end = false;

  // What simcheck's own kinds of system ask of a search. See model.hpp.
  bool reports_actors = false;
  bool isolated = false;
  double hang_seconds = 0;

  /// The plan with every field present and in canonical form. Throws InputError if it is not valid.
  Value (*complete_plan)(const Value& plan) = nullptr;
  Value (*drop_script)(const Value& plan) = nullptr;
  Value (*abbreviate_plan)(const Value& plan) = nullptr;  // Null if records have it whole.

  /// Requires a valid plan.
  std::function<std::unique_ptr<Instance>(const Value& plan, std::size_t bug)> create;

  /// 0 for no bug, which is an empty name or `none`. Throws InputError for an unknown one.
  [[nodiscard]] std::size_t bug_number(std::string_view name) const;
};

}  // namespace simcheck::detail::model
