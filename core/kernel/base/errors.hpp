#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace simcheck {

/// A file, plan or snapshot that cannot be used, or an I/O error.
class InputError : public std::runtime_error {
 public:
  /// A line of 0 means that no single line is to blame.
  explicit InputError(const std::string& cause, std::size_t line = 0);

  /// The same error as `FILE:LINE: CAUSE`. Parsers see only text, so their callers add the file.
  [[nodiscard]] InputError in_file(std::string_view file) const;

  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] const char* cause() const { return cause_.what(); }

 private:
  std::runtime_error cause_;  // A string that can be copied without throwing.
  std::size_t line_;
};

namespace detail::base {

/// A request that makes no sense, such as an unknown model or parameter.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Calls `read`, and names `file` in any InputError that it throws.
template <class Read>
auto blaming(std::string_view file, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw error.in_file(file);
  }
}

}  // namespace detail::base
}  // namespace simcheck
