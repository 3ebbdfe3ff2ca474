#include <algorithm>
#include <cmath>

#include <simcheck/core/kernel/fields/text.hpp>
#include <simcheck/shrink/plan_parts.hpp>
#include <simcheck/shrink/size.hpp>

namespace simcheck::detail::shrink {
namespace {

base::Uint128 magnitude(base::Int128 number) {
  return static_cast<base::Uint128>(number < 0 ? -number : number);
}

/// Few digits count for more than a small value does.
base::Uint128 weight_of_real(const std::string& text) {
  constexpr double heaviest = 1000;
  const double size = std::abs(fields::parse_number<double>(text).value_or(0));
  return (text.size() * static_cast<base::Uint128>(heaviest)) +
         static_cast<base::Uint128>(size < heaviest ? size : heaviest);
}

void add_part(RecordSize& size, const Value& value, const fields::Shape& shape) {
  using enum fields::Shape::Kind;
  switch (shape.kind) {
    case integer:
      size.plan_values += magnitude(integer_of(value, shape) - simplest_integer(shape));
      break;
    case real:
      size.plan_values += weight_of_real(value.text);
      break;
    case choice:
    case variant:
      size.plan_values += alternative_of(value, shape);
      break;
    case text:
      size.plan_elements += value.text.size();
      size.plan_values += value.text.size() - std::ranges::count(value.text, 'a');
      break;
    case list:
      size.plan_elements += value.items.size();
      break;
    case nullable:
      size.plan_elements += value.kind == Value::Kind::nil ? 0 : 1;
      break;
    case opaque:
    case tuple:
    case object:
      break;
  }
}

void add_step(RecordSize& size, const run::RecordedStep& step) {
  size.preemptions += step.preempts ? 1 : 0;
  size.faults += step.action.fault ? 1 : 0;
  size.choices += step.choices.size();
  for (const run::Choice& choice : step.choices) {
    size.faults += choice.fault ? 1 : 0;
    size.choice_values += magnitude(choice.value);
  }
  for (const Word argument : step.action.arguments) {
    size.argument_numbers += argument.suffix().value_or(0);
  }
  size.disorder += size.argument_numbers;
  size.ages += step.id - std::min(step.id, step.cause.value_or(0));
  size.times += magnitude(step.time.value_or(0));
}

}  // namespace

RecordSize size_of(const run::Record& record, const fields::Shape& plan_shape) {
  RecordSize size;
  size.steps = record.steps.size();
  for (const run::RecordedStep& step : record.steps) add_step(size, step);
  for (const PlanPart& part : shrinkable_parts(record.setup.plan, plan_shape)) {
    add_part(size, part.in(record.setup.plan), *part.shape);
  }
  return size;
}

}  // namespace simcheck::detail::shrink
