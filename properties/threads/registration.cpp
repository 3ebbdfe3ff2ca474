#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/systems/threads/accesses.hpp>
#include <simcheck/core/systems/threads/process.hpp>
#include <simcheck/properties/threads/registration.hpp>

namespace simcheck::detail::threads {
namespace {

/// What the thread `main` runs.
using Body = std::function<void(const ThreadOptions&)>;

/// Finds the instructions whose races the plan lets pass, by a fixed series of runs that no one
/// sees. Each run has the points that the earlier ones found.
void learn_racy_instructions(const Body& body, const Plan& plan, Step& outer) {
  // Fewer runs missed races that need a rare order. The steps bound the cost for large programs.
  constexpr std::uint64_t most_runs = 64;
  constexpr std::uint64_t most_steps = 100'000;
  RacyInstructions& racy = RacyInstructions::instance();
  racy.learning = true;
  for (std::uint64_t run = 0, steps = 0; run < most_runs && steps < most_steps; ++run) {
    model::Tally ignored;
    Scheduler scheduler(run);
    model::StepContext context(ignored, {.choices = &scheduler, .scheduler = &scheduler});
    Step step(context);
    const model::CurrentStep current(step);
    Process process(plan);
    process.start([&] { body(plan); }, step);
    // Runs differ in how long they stay with one thread, or few would get far ahead of another.
    const Ratio switches = {1, std::uint64_t{1} << (run % 4 * 2)};
    while (!step.failed() && !context.undecided && context.number < process.max_steps()) {
      const auto action =
          scheduler.random().flip(switches) ? process.draw(scheduler) : process.calm();
      if (!action) break;
      context.begin_step(context.number + 1);
      process.apply(*action, step);
      model::report_progress(outer);
    }
    steps += context.undecided ? most_steps : context.number;
  }
  racy.learning = false;
}

class ThreadModel {
 public:
  using Plan = ThreadOptions;

  static constexpr bool preemptive = true;
  static constexpr bool reports_accesses = true;
  static constexpr bool simcheck_reports_actors = true;

  explicit ThreadModel(const Plan& plan) : plan_(&plan), process_(plan) {}

  static std::string validate(const Plan& plan) { return Process::validate(plan); }
  static std::vector<std::string> simcheck_hooks() { return {}; }

  void set_body(const Body& body) { body_ = &body; }

  void start(Step& step) {
    prepare_racy_instructions(step);
    process_.start([this] { (*body_)(*plan_); }, step);
  }

  void actions(Actions& enabled) const { process_.actions(enabled); }
  [[nodiscard]] std::optional<Action> calm() const { return process_.calm(); }
  std::optional<Action> draw(Scheduler& scheduler) const { return process_.draw(scheduler); }
  void apply(const Action& action, Step& step) { process_.apply(action, step); }
  void finish(Check& check) { process_.finish(check); }

  [[nodiscard]] Instant now() const { return process_.now(); }
  [[nodiscard]] std::uint64_t max_steps() const { return process_.max_steps(); }
  [[nodiscard]] std::uint64_t abstract_state() const { return process_.abstract_state(); }
  void simcheck_verify() const { process_.verify(); }

 private:
  /// What has been learnt holds until another test or another plan is run.
  void prepare_racy_instructions(Step& step) const {
    static std::optional<std::pair<const Body*, std::uint64_t>> learnt_for;
    const bool lets_races_pass = !plan_->races || !plan_->suppress.empty();
    const auto wanted = lets_races_pass
                            ? std::optional(std::pair(body_, fields::fingerprint(*plan_)))
                            : std::nullopt;
    if (std::exchange(learnt_for, wanted) == wanted) return;
    RacyInstructions::instance().clear();
    if (wanted) learn_racy_instructions(*body_, *plan_, step);
  }

  const Plan* plan_;
  const Body* body_ = nullptr;
  Process process_;
};

}  // namespace

registry::Model& add_thread_model(std::string_view name, Body body, const ThreadOptions& defaults) {
  const base::HarnessScope scope;
  // All tests share one model class, and each has a type of its own that knows its body.
  static auto& types = *new std::deque<model::ModelType>;
  model::ModelType& type = types.emplace_back(model::model_type<ThreadModel>());
  type.default_plan = simcheck::to_value(defaults);
  type.create = [shared = std::make_shared<Body>(std::move(body))](const Value& plan,
                                                                   std::size_t bug) {
    auto instance = std::make_unique<model::TypedInstance<ThreadModel>>(plan, bug);
    instance->model().set_body(*shared);
    return instance;
  };
  registry::register_model<ThreadModel>(name);
  auto& added = const_cast<registry::Model&>(registry::model_named(name));
  added.type = &type;
  return added;
}

}  // namespace simcheck::detail::threads
