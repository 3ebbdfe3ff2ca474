#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <istream>
#include <streambuf>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/fields/text.hpp>
#include <simcheck/properties/history/files/datum.hpp>

namespace simcheck::detail::history {
namespace {

/// Text as a stream, which knows how far the parser has read.
class JsonText final : private std::streambuf {
 public:
  JsonText(std::string_view text, std::size_t line) : counted_(text.data()), line_(line) {
    char* begin = const_cast<char*>(text.data());  // A stream that is only read never writes.
    setg(begin, begin, begin + text.size());
  }

  std::istream& stream() { return stream_; }

  /// The next byte that is not blank, or -1.
  int peek() {
    while (sgetc() == ' ' || sgetc() == '\t' || sgetc() == '\r' || sgetc() == '\n') sbumpc();
    return sgetc();
  }

  bool take(char punctuation) { return peek() == punctuation && sbumpc() == punctuation; }

  std::size_t line() {
    const char* const here = gptr();
    line_ += static_cast<std::size_t>(std::count(std::exchange(counted_, here), here, '\n'));
    return line_;
  }

 private:
  std::istream stream_{this};
  const char* counted_;
  std::size_t line_;
};

/// Takes the parser's events, which unlike its tree give the digits of a number of any size.
class DatumBuilder {
 public:
  static Datum parse(JsonText& text) {
    DatumBuilder builder(text.line());
    nlohmann::json::sax_parse(text.stream(), &builder, nlohmann::json::input_format_t::json,
                              /*strict=*/false);
    return std::move(builder.open_.at(0).items.at(0));
  }

  bool null() { return add({}); }
  bool boolean(bool value) { return add(Datum::word(value ? "true" : "false")); }
  bool number_integer(std::int64_t value) { return add(Datum::word(std::to_string(value))); }
  bool number_unsigned(std::uint64_t value) { return add(Datum::word(std::to_string(value))); }
  bool number_float(double /*value*/, const std::string& text) { return add(Datum::word(text)); }
  bool string(std::string& text) { return add({Datum::Kind::string, text}); }
  bool binary(nlohmann::json::binary_t& /*never_in_text*/) { return null(); }
  bool key(std::string& text) { return string(text); }
  bool start_object(std::size_t /*size*/) { return open(Datum::Kind::map); }
  bool start_array(std::size_t /*size*/) { return open(Datum::Kind::list); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  [[nodiscard]] bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                                 const std::exception& error) const {
    // What comes before the dash counts lines from the start of this value, which would mislead.
    std::string_view cause = error.what();
    if (const std::size_t dash = cause.find(" - "); dash != std::string_view::npos) {
      cause.remove_prefix(dash + 3);
    }
    throw InputError("bad JSON: " + fields::printable(cause.substr(0, 200)), line_);
  }

 private:
  explicit DatumBuilder(std::size_t line) : open_(1), line_(line) {}

  bool add(Datum value) {
    open_.back().items.push_back(std::move(value));
    return true;
  }

  bool open(Datum::Kind kind) {
    if (open_.size() > Datum::max_nesting) {
      throw InputError(fmt::format("values are nested over {} deep", Datum::max_nesting), line_);
    }
    open_.push_back({kind});
    return true;
  }

  bool close() {
    Datum whole = std::move(open_.back());
    open_.pop_back();
    return add(std::move(whole));
  }

  std::vector<Datum> open_;  // The first holds the result.
  std::size_t line_;
};

}  // namespace

void read_json(std::string_view text, const DatumSink& sink) {
  JsonText json(text, 1);
  const bool in_array = json.take('[');
  while (json.peek() != -1 && (!in_array || json.peek() != ']')) {
    const std::size_t line = json.line();
    sink(DatumBuilder::parse(json), line);
    json.take(',');
  }
  if (in_array && !json.take(']')) throw InputError("']' is missing", json.line());
  if (json.peek() != -1) throw InputError("there is more after the closing ']'", json.line());
}

std::string unescape_string(std::string_view quoted, std::size_t line) {
  // EDN's escapes are JSON's, but it also lets control characters stand for themselves.
  std::string strict;
  for (const char letter : quoted) {
    const auto byte = static_cast<unsigned char>(letter);
    strict += byte < ' ' ? fmt::format("\\u{:04x}", byte) : std::string(1, letter);
  }
  JsonText json(strict, line);
  try {
    return DatumBuilder::parse(json).text;
  } catch (const InputError&) {
    throw InputError("a string has a bad escape, or is not UTF-8: " + fields::excerpt(quoted),
                     line);
  }
}

}  // namespace simcheck::detail::history
