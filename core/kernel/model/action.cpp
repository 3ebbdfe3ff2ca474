#include <simcheck/core/kernel/fields/text.hpp>
#include <simcheck/core/kernel/model/action.hpp>

namespace simcheck {

std::string Action::text() const {
  std::string text = detail::fields::spell(verb.text());
  for (const Word argument : arguments) {
    if (!argument.empty()) text += ' ' + detail::fields::spell(argument.text());
  }
  return text;
}

void Actions::grow() { list_.resize((2 * size_) + 4); }

}  // namespace simcheck
