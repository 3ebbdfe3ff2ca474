#include <algorithm>

#include <simcheck/core/kernel/run/recorded_choices.hpp>
#include <simcheck/core/kernel/text/text.hpp>

namespace simcheck::detail::run {
namespace {

/// Nearly all steps have fewer choices than this, and scanning them beats building a table.
constexpr std::size_t few_choices = 16;

std::uint64_t key_of(Word label, std::uint32_t occurrence) {
  return base::combine(base::scramble(label.key()), occurrence);
}

}  // namespace

RecordedChoices::RecordedChoices(const RecordedStep& step, model::ChoiceSource& delays)
    : step_(&step), delays_(&delays) {
  if (step.choices.size() <= few_choices) return;
  for (const Choice& choice : step.choices) {
    index_[key_of(choice.label, choice.occurrence)] = &choice;
  }
}

/// If an edited record gives a choice twice, the last counts.
const Choice* RecordedChoices::find(Word label, std::uint32_t occurrence) const {
  if (!index_.empty()) {
    const auto found = index_.find(key_of(label, occurrence));
    return found != index_.end() ? found->second : nullptr;
  }
  const Choice* found = nullptr;
  for (const Choice& choice : step_->choices) {
    if (choice.label == label && choice.occurrence == occurrence) found = &choice;
  }
  return found;
}

std::int64_t RecordedChoices::answer(const model::ChoiceRequest& request) {
  using Kind = model::ChoiceRequest::Kind;
  if (request.kind == Kind::delay) return delays_->answer(request);
  std::int64_t value = request.usual;
  if (request.kind == Kind::time) value = step_->time.value_or(value);
  if (const Choice* const choice = find(request.label, request.occurrence)) {
    value = choice->drawn ? text::parse_number<std::int64_t>(choice->text()).value_or(value)
                          : choice->value;
  }
  return std::clamp(value, request.low, request.high);
}

model::Supply RecordedChoices::supply(Word label, std::uint32_t occurrence) {
  return {.recorded = find(label, occurrence)};
}

}  // namespace simcheck::detail::run
