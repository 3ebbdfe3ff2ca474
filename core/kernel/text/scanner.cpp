#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>

namespace simcheck::detail::text {
namespace {

bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\v' || byte == '\f'; }

/// `is_bare` as a table, since most bytes of any file go through it.
constexpr auto bare_bytes = [] {
  std::array<bool, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = is_bare(static_cast<char>(byte));
  }
  return table;
}();

}  // namespace

Scanner::Scanner(std::string_view text) : rest_(text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
  if (rest_.starts_with("\xff\xfe") || rest_.starts_with("\xfe\xff")) {
    throw InputError("expected UTF-8 text, found UTF-16; save the file as UTF-8", 1);
  }
}

char Scanner::peek() {
  if (rest_.starts_with(' ')) rest_.remove_prefix(1);
  if (!rest_.empty() && rest_[0] > '#') return rest_[0];  // Nothing to pass over, as is usual.
  while (!rest_.empty() && (is_blank(rest_[0]) || rest_.starts_with("\r\n"))) {
    rest_.remove_prefix(1);
  }
  if (rest_.starts_with('#'))
    rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
  if (rest_.starts_with("\r\n")) rest_.remove_prefix(1);
  return rest_.empty() || rest_[0] == '\r' ? '\n' : rest_[0];
}

bool Scanner::next_line() {
  while (at_line_end()) {
    if (rest_.empty()) return false;
    rest_.remove_prefix(1);
    ++line_;
  }
  return true;
}

bool Scanner::at_line_end() { return peek() == '\n'; }

void Scanner::end_line() {
  if (!at_line_end()) expected("the end of the line");
}

bool Scanner::take(char punctuation) {
  if (peek() != punctuation) return false;
  rest_.remove_prefix(1);
  return true;
}

bool Scanner::take_keyword(std::string_view keyword) {
  peek();
  const std::string_view word = bare_run();
  if (word != keyword && !equal_ignoring_case(word, keyword)) return false;
  rest_.remove_prefix(keyword.size());
  return true;
}

std::string_view Scanner::bare_run() const {
  const auto ends_it = [](char byte) { return !bare_bytes[static_cast<unsigned char>(byte)]; };
  return {rest_.begin(), std::ranges::find_if(rest_, ends_it)};
}

std::string Scanner::atom(std::string_view what) {
  if (take('"')) return quoted();
  const std::string_view text = bare_run();
  if (text.empty()) expected(what);
  rest_.remove_prefix(text.size());
  return std::string(text);
}

std::string Scanner::rest_of_line() {
  peek();
  const std::string_view text = rest_.substr(0, rest_.find_first_of("\r\n"));
  rest_.remove_prefix(text.size());
  return std::string(text.substr(0, text.find_last_not_of(" \t") + 1));
}

std::string Scanner::quoted() {
  std::string text;
  while (!rest_.empty() && rest_[0] != '\n' && rest_[0] != '\r') {
    const char byte = rest_[0];
    rest_.remove_prefix(1);
    if (byte == '"') return text;
    text += byte == '\\' ? escape() : byte;
  }
  expected("a closing quote");
}

char Scanner::escape() {
  constexpr std::string_view letters = "nt\"\\";
  constexpr std::string_view meanings = "\n\t\"\\";
  if (const std::size_t known = rest_.empty() ? letters.size() : letters.find(rest_[0]);
      known < letters.size()) {
    rest_.remove_prefix(1);
    return meanings[known];
  }
  unsigned char byte = 0;
  if (rest_.size() < 3 || rest_[0] != 'x' ||
      std::from_chars(rest_.data() + 1, rest_.data() + 3, byte, 16).ptr != rest_.data() + 3) {
    expected(R"(n, t, ", \ or xHH after a backslash)");
  }
  rest_.remove_prefix(3);
  return static_cast<char>(byte);
}

Value Scanner::value(std::size_t depth) {
  if (depth > max_nesting) {
    throw InputError(fmt::format("values nest more than {} deep", max_nesting), line_);
  }
  Value value;
  value.line = static_cast<std::uint32_t>(line_);
  if (take_keyword("nil")) return value;
  if (take('[')) {
    value.kind = Value::Kind::list;
  } else if (take('{')) {
    value.kind = Value::Kind::object;
  } else {
    value.text = atom("a value");
    // A tag touches its brace; otherwise the atom is a value of its own.
    value.kind = take_adjacent('{') ? Value::Kind::object : Value::Kind::atom;
  }
  if (value.kind != Value::Kind::atom) read_items(value, depth + 1);
  return value;
}

Value Scanner::member(std::size_t depth) {
  std::string key = atom("a field's name");
  if (!take('=')) expected(fmt::format("= after {}", excerpt(key)));
  Value member = value(depth);
  member.key = std::move(key);
  return member;
}

void Scanner::read_items(Value& parent, std::size_t depth) {
  const bool is_list = parent.kind == Value::Kind::list;
  const char closing = is_list ? ']' : '}';
  while (next_line()) {
    if (take(closing)) return;
    parent.items.push_back(is_list ? value(depth) : member(depth));
    take(',');
  }
  expected(fmt::format("{} to close the bracket on line {}", closing, parent.line));
}

void Scanner::expected(std::string_view what) {
  std::string found;
  if (at_line_end()) {
    found = rest_.empty() ? "the end of the file" : "the end of the line";
  } else {
    found = excerpt(rest_.substr(0, rest_.find_first_of(" \t\r\n")));
  }
  throw InputError(fmt::format("expected {}, found {}", what, found), line_);
}

Value parse_value(std::string_view text) {
  Scanner scanner(text);
  scanner.next_line();
  Value value = scanner.value();
  if (scanner.next_line()) scanner.expected("nothing after the value");
  return value;
}

}  // namespace simcheck::detail::text
