#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/history/files/datum.hpp>

namespace simcheck::detail::history::files {
namespace {

/// Clojure's data notation. Tags, as in `#jepsen.history.Op{...}`, are passed over.
class EdnReader {
 public:
  EdnReader(std::string_view text, std::size_t line) : rest_(text), line_(line) {}

  /// Passes blanks, comments and discarded values; false at the end of the text.
  bool has_more(std::size_t depth = 0) {
    while (!rest_.empty()) {
      if (rest_[0] == ';') {
        skip(rest_.find('\n'));
      } else if (rest_.starts_with("#_")) {
        skip(2);
        value(depth + 1);
      } else if (blanks.find(rest_[0]) != std::string_view::npos) {
        skip(1);
      } else {
        break;
      }
    }
    return !rest_.empty();
  }

  Datum value(std::size_t depth = 0) {
    using enum Datum::Kind;
    if (depth > Datum::max_nesting) {
      throw InputError(fmt::format("values are nested over {} deep", Datum::max_nesting), line_);
    }
    if (!has_more(depth)) throw InputError("the text ends where a value should be", line_);
    if (take("[")) return collection(list, ']', depth);
    if (take("(")) return collection(list, ')', depth);
    if (take("{")) return collection(map, '}', depth);
    if (take("#{")) return collection(set, '}', depth);
    if (rest_[0] == '"' || rest_.starts_with("#\"")) return quoted();
    const std::string_view text = token();
    if (text.starts_with('#') && !text.starts_with("##") && !text.starts_with("#'")) {
      return value(depth + 1);
    }
    return text == "nil" ? Datum() : Datum::word(text);
  }

  void entries(const DatumSink& sink) {
    while (has_more()) {
      const std::size_t line = line_;
      if (take("[")) {
        entries_until(']', sink);
      } else if (take("(")) {
        entries_until(')', sink);
      } else {
        sink(value(), line);
      }
    }
  }

 private:
  static constexpr std::string_view blanks = " \t\r\n\f\v,";
  static constexpr std::string_view delimiters = " \t\r\n\f\v,()[]{}\";";

  void skip(std::size_t count) {
    const std::string_view skipped = rest_.substr(0, count);
    line_ += static_cast<std::size_t>(std::ranges::count(skipped, '\n'));
    rest_.remove_prefix(skipped.size());
  }

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    skip(prefix.size());
    return true;
  }

  /// Takes the closing bracket, if it comes next.
  bool closes(char bracket, std::size_t opened_on, std::size_t depth) {
    if (!has_more(depth)) throw InputError(fmt::format("'{}' is missing", bracket), opened_on);
    return take({&bracket, 1});
  }

  void entries_until(char bracket, const DatumSink& sink) {
    for (const std::size_t opened_on = line_; !closes(bracket, opened_on, 0);) {
      const std::size_t line = line_;
      sink(value(), line);
    }
  }

  Datum collection(Datum::Kind kind, char bracket, std::size_t depth) {
    const std::size_t opened_on = line_;
    Datum whole{kind};
    if (kind == Datum::Kind::map) whole.items.reserve(12);
    while (!closes(bracket, opened_on, depth)) whole.items.push_back(value(depth + 1));
    if (kind == Datum::Kind::map && whole.items.size() % 2 != 0) {
      throw InputError("a map has a key without a value", opened_on);
    }
    return whole;
  }

  std::string_view token() {
    // A character such as `\(` may be a delimiter itself.
    const std::size_t end = rest_.find_first_of(delimiters, rest_[0] == '\\' ? 2 : 0);
    if (end == 0) throw InputError("unexpected " + text::excerpt(rest_.substr(0, 1)), line_);
    const std::string_view text = rest_.substr(0, end);
    skip(end);
    return text;
  }

  Datum quoted() {
    const bool is_pattern = take("#");
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) throw InputError("a string is never closed", line_);
    const std::string_view inside = rest_.substr(1, end - 1);
    const bool is_plain = is_pattern || inside.find('\\') == std::string_view::npos;
    Datum text{Datum::Kind::string,
               is_plain ? std::string(inside) : unescape_string(rest_.substr(0, end + 1), line_)};
    skip(end + 1);
    return text;
  }

  std::string_view rest_;
  std::size_t line_;
};

}  // namespace

void read_edn(std::string_view text, const DatumSink& sink) { EdnReader(text, 1).entries(sink); }

std::vector<Datum> read_edn_line(std::string_view text, std::size_t line, std::size_t most) {
  EdnReader reader(text, line);
  std::vector<Datum> values;
  while (values.size() < most && reader.has_more()) values.push_back(reader.value());
  return values;
}

}  // namespace simcheck::detail::history::files
