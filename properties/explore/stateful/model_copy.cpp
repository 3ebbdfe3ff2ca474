#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/explore/stateful/model_copy.hpp>

namespace simcheck::detail::explore::stateful {

std::unique_ptr<explorable::Stepper> create_stepper(const Problem& problem,
                                                    model::Instance& instance,
                                                    model::ChoiceSource& choices, bool interned) {
  const explorable::Explorable& model = problem.explorable();
  const explorable::StepperSetup setup{
      .type = &problem.type(),
      .instance = &instance,
      .choices = &choices,
      .shared = problem.shared,
      .within_bounds = model.within_bounds,
      .absolute_time = problem.absolute_time,
      .reduces = problem.options.partial_order,
      .breadth_first = problem.options.traversal == Traversal::breadth};
  return interned ? model.create_own_stepper(setup) : model.create_stepper(setup);
}

ModelCopy::ModelCopy(const Problem& problem, std::size_t start, model::ChoiceSource& choices,
                     bool interned)
    : run_(problem.type(), problem.setup,
           {.recording = false, .heartbeat = &problem.monitor().heartbeat()}) {
  problem.start(run_, start);
  if (run_.failure()) throw InputError("the model starts differently from one time to the next");
  context.environment.choices = &choices;
  context.environment.clock = &instance();
  context.environment.rules = problem.setup.rules.value_or(model::latest_rules);
  stepper_ = create_stepper(problem, instance(), choices, interned);
  if (!problem.explorable().has_destructor) return;
  fields::Packer packer;
  stepper_->pack(packer);
  start_state_.assign(packer.bytes().begin(), packer.bytes().end());
}

/// A destructor may rightly object to a state in which no run ends. Every model must bear being
/// destroyed just after its start, so it is taken back there.
ModelCopy::~ModelCopy() {
  if (start_state_.empty()) return;
  try {
    const model::CurrentStep current(step);
    fields::Unpacker unpacker(start_state_.data());
    stepper_->enter(unpacker);
    stepper_->update_instance();
  } catch (...) {  // NOLINT(bugprone-empty-catch): then it is destroyed as it is.
  }
}

std::uint64_t ModelCopy::instance_fingerprint() const {
  stepper_->update_instance();
  return instance().fingerprint(instance().time_frame());
}

bool ModelCopy::fail_by_exception() {
  try {
    throw;
  } catch (const model::Rejected& rejected) {
    if (!context.failure) ++tally.rejected[rejected.by];
  } catch (const base::UsageError&) {
    throw;
  } catch (const explorable::Unsuitable&) {
    throw;
  } catch (...) {
    context.fail(model::current_exception_failure());
  }
  return context.failure.has_value();
}

}  // namespace simcheck::detail::explore::stateful
