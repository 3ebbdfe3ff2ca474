#include <simcheck/core/kernel/model/check.hpp>

namespace simcheck {

std::optional<Word> detail::model::Judgement::unmet_goal() const {
  for (const auto& [goal, met] : goals) {
    if (!met) return goal;
  }
  return std::nullopt;
}

void Check::fail(Word name, std::string message, std::string site) {
  judgement_->fail({name.text(), std::move(message), std::move(site)});
}

void Check::list(PropertyKind kind, Word name) {
  if (kind == PropertyKind::always && judgement_->at_end) kind = PropertyKind::at_end;
  judgement_->tally->properties_of(kind)[name] += 0;
}

void Check::fail_unequal(Word name, const Value& expected, const Value& actual) {
  fail(name, fmt::format("expected: {}\nactual:   {}", detail::fields::to_text(expected),
                         detail::fields::to_text(actual)));
}

}  // namespace simcheck
