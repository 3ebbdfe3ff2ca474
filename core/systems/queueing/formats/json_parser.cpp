#include <nlohmann/json.hpp>

#include <set>

#include <simcheck/core/systems/queueing/formats/json.hpp>

namespace simcheck::queueing::detail {
namespace {

/// Counts the lines that the parser has read, since it tells a handler no positions.
struct LineCountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return *at; }
  bool operator==(const LineCountingIterator& other) const { return at == other.at; }

  // The parser reads one byte past a number, so a line feed counts only once more follows it.
  LineCountingIterator& operator++() {
    if (std::exchange(after_line_feed, *at++ == '\n')) ++*line;
    return *this;
  }

  const char* at;
  std::uint32_t* line;
  bool after_line_feed = false;
};

/// A handler for nlohmann's SAX parser.
class ValueBuilder {
 public:
  std::uint32_t line = 1;
  Value root;

  bool null() { return add({}); }
  bool boolean(bool value) { return add(Value::atom(value ? "true" : "false")); }
  bool number_integer(std::int64_t value) { return add(Value::atom(std::to_string(value))); }
  bool number_unsigned(std::uint64_t value) { return add(Value::atom(std::to_string(value))); }
  bool number_float(double value, const std::string& /*text*/) {
    return add(Value::atom(fmt::format("{}", value)));
  }
  bool string(std::string& text) { return add(Value::atom(std::move(text))); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Value::object()); }
  bool start_array(std::size_t /*size*/) { return open(Value::list()); }
  bool end_array() { return close(); }

  bool key(std::string& text) {
    key_ = std::move(text);
    return true;
  }

  bool end_object() {
    std::set<std::string_view> keys;
    for (const Value& member : open_.back()->items) {
      if (keys.insert(member.key).second) continue;
      throw InputError(fmt::format("the key {} is given twice", excerpt(member.key)), member.line);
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
    throw InputError(
        "not valid JSON: " + simcheck::detail::fields::printable(cause.substr(0, longest)), line);
  }

 private:
  bool add(Value value) {
    if (++values_ > max_file_values) {
      throw InputError(fmt::format("more than the limit of {} values", max_file_values), line);
    }
    value.line = line;
    value.key = std::exchange(key_, {});
    latest_ = open_.empty() ? &(root = std::move(value))
                            : &open_.back()->items.emplace_back(std::move(value));
    return true;
  }

  bool open(Value container) {
    if (open_.size() == max_nesting) {
      throw InputError(fmt::format("nested deeper than the limit of {}", max_nesting), line);
    }
    add(std::move(container));
    open_.push_back(latest_);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::vector<Value*> open_;
  Value* latest_ = nullptr;
  std::string key_;
  std::size_t values_ = 0;
};

}  // namespace

Value parse_json(std::string_view text) {
  // The parser would take one for the end of the text, and pass over the rest.
  if (text.find('\0') != std::string_view::npos) refuse("not valid JSON: it holds a zero byte");
  ValueBuilder builder;
  nlohmann::json::sax_parse(LineCountingIterator{text.data(), &builder.line},
                            LineCountingIterator{text.data() + text.size(), &builder.line},
                            &builder);
  return std::move(builder.root);
}

}  // namespace simcheck::queueing::detail
