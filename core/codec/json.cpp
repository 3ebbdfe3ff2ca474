#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include <simcheck/core/codec/json.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>

namespace simcheck::detail::codec {
namespace {

/// How far the text has been read. The parser tells its handler no positions.
class JsonCursor {
 public:
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    [[nodiscard]] bool at_end() const { return cursor == nullptr || cursor->rest_.empty(); }
    reference operator*() const { return cursor->rest_.front(); }
    bool operator==(const Iterator& other) const { return at_end() == other.at_end(); }
    Iterator& operator++() {
      cursor->advance();
      return *this;
    }

    JsonCursor* cursor = nullptr;
  };

  explicit JsonCursor(std::string_view text) : rest_(text) {
    // The parser would take one for the end of the text, and pass over the rest.
    if (text.find('\0') != std::string_view::npos) {
      throw InputError("not valid JSON: it holds a zero byte");
    }
  }

  /// The line of the last byte that was read.
  [[nodiscard]] std::uint32_t line() const { return line_; }

  /// Passes over blanks, and says whether any text is left.
  bool has_more() {
    while (!rest_.empty() &&
           std::string_view(" \t\r\n").find(rest_.front()) != std::string_view::npos)
      advance();
    return !rest_.empty();
  }

  bool take(char punctuation) {
    if (!has_more() || rest_.front() != punctuation) return false;
    advance();
    return true;
  }

 private:
  // The parser reads one byte past a number, so a line feed counts only once more follows it.
  void advance() {
    if (std::exchange(after_line_feed_, rest_.front() == '\n')) ++line_;
    rest_.remove_prefix(1);
  }

  std::string_view rest_;
  std::uint32_t line_ = 1;
  bool after_line_feed_ = false;
};

/// A handler for nlohmann's SAX parser.
class JsonBuilder {
 public:
  /// Unless it is `whole`, text may follow the value.
  static JsonValue parse(JsonCursor& cursor, JsonLimits limits, bool whole) {
    JsonBuilder builder(cursor, limits);
    nlohmann::json::sax_parse(JsonCursor::Iterator{&cursor}, JsonCursor::Iterator{}, &builder,
                              nlohmann::json::input_format_t::json, whole);
    return std::move(builder.root_);
  }

  bool null() { return add(Kind::null); }
  bool boolean(bool value) { return add(Kind::boolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(Kind::number, std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return add(Kind::number, std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) { return add(Kind::number, text); }
  bool string(std::string& text) { return add(Kind::string, text); }
  static bool binary(nlohmann::json::binary_t& /*never_in_text*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Kind::object); }
  bool start_array(std::size_t /*size*/) { return open(Kind::array); }
  bool end_array() { return close(); }

  bool key(std::string& text) {
    key_ = text;
    return true;
  }

  bool end_object() {
    std::set<std::string_view> keys;
    for (const JsonValue& member : open_.back()->items) {
      if (keys.insert(member.key).second) continue;
      throw InputError(fmt::format("the key {} is given twice", text::excerpt(member.key)),
                       member.line);
    }
    return close();
  }

  [[nodiscard]] bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                                 const std::exception& error) const {
    // The message starts with the library's own code for it and its own count of lines.
    constexpr std::size_t longest = 200;
    std::string_view cause = error.what();
    const std::size_t colon = cause.find(": ");
    cause.remove_prefix((colon != std::string_view::npos ? colon : cause.find("] ")) + 2);
    throw InputError("not valid JSON: " + text::printable(cause.substr(0, longest)),
                     cursor_.line());
  }

 private:
  using Kind = JsonValue::Kind;

  JsonBuilder(const JsonCursor& cursor, JsonLimits limits) : cursor_(cursor), limits_(limits) {}

  bool add(Kind kind, std::string text = {}) {
    if (++values_ > limits_.values) {
      throw InputError(fmt::format("more than the limit of {} values", limits_.values),
                       cursor_.line());
    }
    latest_ = open_.empty() ? &root_ : &open_.back()->items.emplace_back();
    *latest_ = {kind, cursor_.line(), std::exchange(key_, {}), std::move(text), {}};
    return true;
  }

  bool open(Kind kind) {
    if (open_.size() == limits_.nesting) {
      throw InputError(fmt::format("nested deeper than the limit of {}", limits_.nesting),
                       cursor_.line());
    }
    add(kind);
    open_.push_back(latest_);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  const JsonCursor& cursor_;
  JsonLimits limits_;
  JsonValue root_;
  std::vector<JsonValue*> open_;
  JsonValue* latest_ = nullptr;
  std::string key_;
  std::size_t values_ = 0;
};

}  // namespace

JsonValue parse_json(std::string_view text, JsonLimits limits) {
  JsonCursor cursor(text);
  return JsonBuilder::parse(cursor, limits, true);
}

void parse_json_sequence(std::string_view text, JsonLimits limits,
                         const std::function<void(JsonValue)>& take) {
  JsonCursor cursor(text);
  const bool in_array = cursor.take('[');
  while (!in_array || !cursor.take(']')) {
    if (!cursor.has_more()) {
      if (in_array) throw InputError("']' is missing", cursor.line());
      return;
    }
    take(JsonBuilder::parse(cursor, limits, false));
    cursor.take(',');
  }
  if (cursor.has_more()) throw InputError("there is more after the closing ']'", cursor.line());
}

}  // namespace simcheck::detail::codec
