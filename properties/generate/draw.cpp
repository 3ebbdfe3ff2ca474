#include <fmt/format.h>

#include <simcheck/core/kernel/run/unfinished_draws.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/generate/combinators.hpp>
#include <simcheck/properties/generate/draw.hpp>

namespace simcheck::detail::generate {
namespace {

Memory& memory_of(model::Sampler& sampler) {
  std::shared_ptr<void>& kept = sampler.memory_of_draws();
  if (!kept) kept = std::make_shared<Memory>();
  Memory& memory = *static_cast<Memory*>(kept.get());
  memory.trim();
  return memory;
}

bool is_recording(const model::StepEnvironment& environment) {
  return environment.digesting && environment.scheduler == nullptr;
}

}  // namespace

Draw::Draw(Step& step, Word label)
    : step_(&step),
      label_(label),
      source_(label, supply_of(model::context_of(step).environment),
              is_recording(model::context_of(step).environment)) {
  if (!source_.keeps_tree() || run::unfinished_draws == nullptr) return;
  source_.on_checkpoint([this](const fields::Tree& tree) {
    const auto drawn =
        std::make_shared<const fields::Drawn>(fields::Drawn{fields::plain_value(tree), tree});
    run::unfinished_draws->note_unfinished(
        {.label = label_, .occurrence = occurrence_, .drawn = drawn});
  });
}

Source::Supply Draw::supply_of(const model::StepEnvironment& environment) {
  const model::Supply supply = environment.scheduler != nullptr
                                   ? environment.scheduler->supply(label_, 0)
                                   : environment.choices->supply(label_, 0);
  occurrence_ = supply.occurrence;
  if (supply.scheduler != nullptr) {
    model::Sampler& sampler = supply.scheduler->sampler();
    // A fuzzer finds a value's bytes on its tape only if no repetition has stood in for them.
    return {.random = &supply.scheduler->random(),
            .sampler = &sampler,
            .memory = sampler.has_tape() ? nullptr : &memory_of(sampler)};
  }
  if (supply.recorded != nullptr) {
    if (supply.recorded->drawn) return {.recorded = &supply.recorded->drawn->value};
    recorded_number_ = Value::atom(std::to_string(supply.recorded->value));
    return {.recorded = &recorded_number_};
  }
  if (supply.calm_seed == 0) return {.enumerator = supply.asked};
  calm_random_ = Random(supply.calm_seed);
  return {.random = &calm_random_, .sampler = &calm_sampler_.emplace()};
}

void Draw::finish() {
  if (source_.hit_depth_limit()) {
    step_->inconclusive(fmt::format("values of {} that nest deeper were not tried", label_.text()));
  }
  if (!source_.misfit().empty()) {
    step_->warn(source_.misfit());
    step_->log("{}", source_.misfit());
  }
  const model::StepEnvironment& environment = model::context_of(*step_).environment;
  if (!is_recording(environment)) return;
  fields::Drawn drawn{.tree = source_.take_tree(), .simplest = source_.all_simplest()};
  drawn.value = fields::plain_value(drawn.tree);
  drawn_ = std::make_shared<const fields::Drawn>(std::move(drawn));
  environment.choices->keep({.label = label_, .occurrence = occurrence_, .drawn = drawn_});
}

void Draw::trace(const Value& made) const {
  if ((drawn_ && drawn_->value == made) || made.text == unprintable) return;
  step_->log("{} is {}", label_.text(), text::to_text(made));
}

const std::vector<std::string>& leaf_and_branch() {
  static const std::vector<std::string> names = {"leaf", "branch"};
  return names;
}

}  // namespace simcheck::detail::generate
