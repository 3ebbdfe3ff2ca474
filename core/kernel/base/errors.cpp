#include <fmt/format.h>

#include <simcheck/core/kernel/base/errors.hpp>

namespace simcheck {

InputError::InputError(const std::string& cause, std::size_t line)
    : std::runtime_error(line == 0 ? cause : fmt::format("line {}: {}", line, cause)),
      cause_(cause),
      line_(line) {}

InputError InputError::in_file(std::string_view file) const {
  return InputError(line_ == 0 ? fmt::format("{}: {}", file, cause())
                               : fmt::format("{}:{}: {}", file, line_, cause()));
}

}  // namespace simcheck
