#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace simcheck::detail::history::files {

/// A value in EDN or JSON.
struct Datum {
  enum class Kind : std::uint8_t { nil, word, string, list, set, map };

  static constexpr std::size_t max_nesting = 100;

  /// A number, a boolean, a keyword or a symbol. Equal numbers get one spelling.
  static Datum word(std::string_view text);

  /// The text of a keyword or a string in lower case, so that `:ok` and `"OK"` are both `ok`.
  [[nodiscard]] std::string name() const;
  /// Null unless this is a map with a key of that name.
  [[nodiscard]] const Datum* find(std::string_view key) const;
  [[nodiscard]] bool is_nil() const { return kind == Kind::nil; }
  [[nodiscard]] bool is_pair() const { return kind == Kind::list && items.size() == 2; }
  /// As EDN. Two values are equal if and only if they are spelt alike.
  [[nodiscard]] std::string spelling() const;

  Kind kind = Kind::nil;
  std::string text = {};
  std::vector<Datum> items = {};  // A map's keys and values take turns.
};

/// Takes each entry of a file, with the line on which it starts.
using DatumSink = std::function<void(const Datum&, std::size_t line)>;

// Each reads values one after another, or one list of them, and throws InputError with the line.
void read_edn(std::string_view text, const DatumSink& sink);
void read_json(std::string_view text, const DatumSink& sink);

/// The first `most` EDN values on a line, or as many as there are.
std::vector<Datum> read_edn_line(std::string_view text, std::size_t line, std::size_t most);

/// The contents of a JSON or EDN string, given with its quotes. Throws InputError.
std::string unescape_string(std::string_view quoted, std::size_t line);

}  // namespace simcheck::detail::history::files
