#include <initializer_list>

#include <simcheck/core/systems/linux/call.hpp>

namespace simcheck::detail::sys {

std::string name_of_call(std::int64_t number) {
  static const std::initializer_list<std::pair<int, const char*>> names = {
#include "call_names.inc"
  };
  for (const auto& [known, name] : names) {
    if (known == number) return name;
  }
  return "system call " + std::to_string(number);
}

}  // namespace simcheck::detail::sys
