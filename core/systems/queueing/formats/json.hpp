#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <simcheck/core/codec/json.hpp>
#include <simcheck/core/systems/queueing/formats/reading.hpp>

namespace simcheck::queueing::detail::formats {

using simcheck::detail::codec::JsonValue;

/// A value in a JSON document, which knows its place there. It notes the keys that are read, so
/// that whatever a reader does not know is refused and never passed over. Each function throws
/// InputError if the value is not what it asks for.
class Json {
 public:
  enum class Use : std::uint8_t { read, ignored };

  /// What the reader has made of a document so far.
  struct Notes {
    std::unordered_map<const JsonValue*, Use> uses;
    Warnings warnings;
  };

  Json(const JsonValue& value, Notes& notes, std::string path = {})
      : value_(&value), notes_(&notes), path_(std::move(path)) {}

  [[nodiscard]] const std::string& key() const { return value_->key; }
  [[nodiscard]] std::size_t line() const { return value_->line; }

  /// A member that is null counts as absent.
  [[nodiscard]] std::optional<Json> find(std::string_view key, std::string_view alias = {}) const;
  [[nodiscard]] Json get(std::string_view key, std::string_view alias = {}) const;
  [[nodiscard]] std::vector<Json> members() const;
  /// Of the object under a key, if there is one.
  [[nodiscard]] std::vector<Json> members(std::string_view key, std::string_view alias = {}) const;

  /// A lone value counts as an array of one.
  [[nodiscard]] std::vector<Json> items() const;
  [[nodiscard]] std::vector<Json> items(std::string_view key) const;

  [[nodiscard]] bool is_object() const { return value_->kind == JsonValue::Kind::object; }
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool is(std::string_view word) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] int integer() const;
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::size_t limit() const;
  [[nodiscard]] std::vector<double> numbers() const;
  [[nodiscard]] std::vector<std::size_t> counts() const;
  /// A flat array counts as one row.
  [[nodiscard]] Matrix matrix() const;
  [[nodiscard]] std::vector<Matrix> matrices() const;

  template <class T>
  [[nodiscard]] T choice(Choices<T> choices) const {
    const std::optional<T> chosen = choose(text(), choices);
    if (!chosen) refuse_value();
    return *chosen;
  }

  /// Calls `read`, and gives any error of its own this place.
  template <class Read>
  auto blame(const Read& read) const {
    try {
      return read();
    } catch (const InputError& error) {
      if (error.line() != 0) throw;
      fail(error.cause());
    }
  }

  /// For keys that only repeat what is said elsewhere.
  void ignore(std::initializer_list<std::string_view> keys) const;

  /// For settings that mean something to LINE, and nothing here.
  void warn_of_no_effect(std::initializer_list<std::string_view> keys) const;
  void warn(std::string_view what) const;

  /// Refuses the first key under this value that was neither read nor ignored.
  void refuse_unread() const;
  [[noreturn]] void refuse_value() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  [[nodiscard]] Json child(const JsonValue& value) const;
  void require_object() const;
  [[noreturn]] void expected(std::string_view what) const;

  const JsonValue* value_;
  Notes* notes_;
  std::string path_;
};

}  // namespace simcheck::queueing::detail::formats
