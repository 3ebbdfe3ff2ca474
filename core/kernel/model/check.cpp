#include <simcheck/core/kernel/model/check.hpp>

namespace simcheck {

using detail::base::HarnessScope;
using detail::model::Counts;
using detail::model::Tally;

void detail::model::Judgement::fail(const Failure& found) {
  if (failure || undecided) return;
  const HarnessScope scope;
  failure = found;  // A copy, since the caller's memory may not outlast the run.
  if (listener != nullptr) listener->on_failure();
}

std::optional<Word> detail::model::Judgement::unmet_goal() const {
  for (const auto& [goal, met] : goals) {
    if (!met) return goal;
  }
  return std::nullopt;
}

void Check::fail(Word name, const std::string& message, const std::string& site) {
  const HarnessScope scope;
  judgement_->fail({name.text(), message, site});
}

void Check::inconclusive(std::string_view reason) {
  judgement_->undecided = true;
  add(&Tally::inconclusive, Word::intern(reason), 1);
}

void Check::warn(std::string_view text) { add(&Tally::warnings, Word::intern(text), 1); }

void Check::maximise(Word name, std::int64_t value) {
  const HarnessScope scope;
  judgement_->scores[name] = value;
  const std::int64_t* const largest = judgement_->tally->maxima.find(name);
  if (largest == nullptr || *largest < value) judgement_->tally->maxima[name] = value;
}

void Check::note_statement(PropertyKind kind, Word name) {
  const HarnessScope scope;
  Tally& tally = *judgement_->tally;
  tally.states_properties = true;
  judgement_->noting = judgement_->listing || judgement_->counting;
  ++judgement_->statements;
  if (kind == PropertyKind::sometimes) return;

  // Other runs add no name of an invariant, or the names would depend on how runs are batched.
  const bool adds_name = judgement_->listing || kind == PropertyKind::eventually;
  if (kind == PropertyKind::always) {
    for (const PropertyKind declared_as : {PropertyKind::always, PropertyKind::at_end}) {
      Counts& names = tally.properties_of(declared_as);
      if (names.find(name) != nullptr) names[name] = 1;
    }
    if (judgement_->at_end) kind = PropertyKind::at_end;
  }
  if (adds_name) tally.properties_of(kind)[name] = 1;
}

void Check::note_declaration(PropertyKind kind, Word name) {
  const HarnessScope scope;
  const bool is_invariant = kind == PropertyKind::always || kind == PropertyKind::at_end;
  if (is_invariant && judgement_->at_end) kind = PropertyKind::at_end;
  if (judgement_->tally->properties_of(kind)[name] == 0 && is_invariant) {
    judgement_->count_statements();
  }
}

void Check::fail_unequal(Word name, const Operand& expected, const Operand& actual) {
  const HarnessScope scope;
  // One second and one millisecond both print as 1, so types are shown where values look alike.
  const bool look_alike = expected.value == actual.value && *expected.type != *actual.type;
  const auto shown = [look_alike](const Operand& operand) {
    const std::string text = detail::text::to_text(operand.value);
    return look_alike ? fmt::format("{} as {}", text, detail::model::demangled(*operand.type))
                      : text;
  };
  fail(name, fmt::format("expected: {}\nactual:   {}", shown(expected), shown(actual)));
}

}  // namespace simcheck
