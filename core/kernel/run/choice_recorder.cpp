#include <stdexcept>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/run/choice_recorder.hpp>

namespace simcheck::detail::run {

void ChoiceRecorder::begin(model::ChoiceSource& source, RecordedStep* step) {
  SIMCHECK_ASSERT(source_ == nullptr);
  source_ = &source;
  step_ = step;
  hash_ = 0;
  occurrences_.clear();
}

model::ChoiceSource& ChoiceRecorder::source() const {
  if (source_ == nullptr) throw std::logic_error("a choice was made outside `apply` and `start`");
  return *source_;
}

std::int64_t ChoiceRecorder::answer(const model::ChoiceRequest& request) {
  using Kind = model::ChoiceRequest::Kind;
  model::ChoiceRequest numbered = request;
  numbered.occurrence = occurrences_[request.label]++;
  const std::int64_t value = source().answer(numbered);
  if (request.kind == Kind::delay) return value;
  if (request.kind == Kind::time) {
    // The start, which has no id, has no time either.
    if (step_ == nullptr || step_->id == 0) return value;
    step_->time = value;
    on_change_();
    return value;
  }

  const bool unusual = value != request.usual;
  if (unusual) add_to_hash(request.label, numbered.occurrence, static_cast<std::uint64_t>(value));
  record({request.label, numbered.occurrence, value, request.kind == Kind::fault, request.fair,
          request.low, request.high},
         unusual);
  return value;
}

model::Supply ChoiceRecorder::supply(Word label, std::uint32_t /*occurrence*/) {
  const std::uint32_t occurrence = occurrences_[label]++;
  model::Supply supply = source().supply(label, occurrence);
  supply.occurrence = occurrence;
  return supply;
}

void ChoiceRecorder::keep(const Choice& drawn) {
  SIMCHECK_ASSERT(drawn.drawn != nullptr);
  // The simplest value leaves the digest alone, so that a draw can be added to the code.
  if (!drawn.drawn->simplest) {
    add_to_hash(drawn.label, drawn.occurrence, base::hash_bytes(drawn.text()));
  }
  record(drawn, true);
}

void ChoiceRecorder::add_to_hash(Word label, std::uint32_t occurrence, std::uint64_t value) {
  hash_ = base::combine(hash_ ^ label.key(), base::combine(occurrence, value));
}

void ChoiceRecorder::record(const Choice& choice, bool unusual) {
  // A step that spins while it makes choices would otherwise fill the memory before it counts as a
  // hang. This many take about 250 MB.
  constexpr std::size_t most_choices = std::size_t{1} << 21;
  if (step_ == nullptr || step_->asked.size() >= most_choices) return;
  step_->asked.push_back(choice);
  if (!unusual) return;
  step_->choices.push_back(choice);
  on_change_();
}

}  // namespace simcheck::detail::run
