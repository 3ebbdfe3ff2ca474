#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/core/kernel/text/value.hpp>

namespace simcheck::detail::text {

/// Reads lines of atoms and values. A byte-order mark, CRLF, tabs, blank lines and `#` comments
/// make no difference. Whatever else is amiss throws InputError with the line.
class Scanner {
 public:
  static constexpr std::size_t max_nesting = 256;

  /// The text must outlive the scanner.
  explicit Scanner(std::string_view text);

  /// Passes blank lines and comments; false at the end of the text.
  bool next_line();
  bool at_line_end();
  void end_line();

  /// The next byte on this line, or a line feed.
  char peek();

  /// Each takes what it is given, if that comes next. Keywords match in any letter case.
  bool take(char punctuation);
  bool take_adjacent(char punctuation) {
    return rest_.starts_with(punctuation) && take(punctuation);
  }
  bool take_keyword(std::string_view keyword);

  /// `what` names the thing for an error message, as in "a model's name".
  std::string atom(std::string_view what);

  template <class Number>
  Number number(std::string_view what) {
    peek();
    const std::string_view text = bare_run();
    const auto number = parse_number<Number>(text);
    if (!number) expected(what);
    rest_.remove_prefix(text.size());
    return *number;
  }

  /// Free text, without the blanks around it.
  std::string rest_of_line();

  /// Within brackets a value may go on over several lines.
  Value value() { return value(0); }

  /// `name=value`.
  Value member() { return member(0); }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] std::size_t line() const { return line_; }

  [[noreturn]] void expected(std::string_view what);

 private:
  [[nodiscard]] std::string_view bare_run() const;
  std::string quoted();
  char escape();
  Value value(std::size_t depth);
  Value member(std::size_t depth);
  void read_items(Value& parent, std::size_t depth);

  std::string_view rest_;
  std::size_t line_ = 1;
};

/// Text that holds one value and nothing more.
Value parse_value(std::string_view text);

}  // namespace simcheck::detail::text
