#include <fmt/format.h>

#include <stdexcept>

#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/kernel/text/text.hpp>

namespace simcheck {

std::string Action::text() const {
  std::string text = detail::text::spell(verb.text());
  for (const Word argument : arguments) {
    if (!argument.empty()) text += ' ' + detail::text::spell(argument.text());
  }
  return text;
}

void Action::refuse_argument(std::size_t index) const {
  throw std::out_of_range(fmt::format(
      "simcheck: action[{}] was read, and the action `{}` has no such argument", index, text()));
}

void Actions::refuse_index(std::size_t index) const {
  throw std::out_of_range(
      fmt::format("simcheck: action {} was read from a list of {} actions", index, size_));
}

void Actions::grow() { list_.resize((2 * size_) + 4); }

}  // namespace simcheck
