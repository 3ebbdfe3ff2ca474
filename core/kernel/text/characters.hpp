#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace simcheck::detail::text {

/// The characters of which a generated text is made. Each has a rank, from 0 for the simplest.
class Alphabet {
 public:
  /// All 256 bytes. Small letters come first, then capitals, digits, the rest of printable ASCII,
  /// control characters and high bytes.
  Alphabet() = default;

  /// The characters of a UTF-8 text, in its order. An empty text stands for all of Unicode, which
  /// starts as the bytes do. Throws std::invalid_argument if the text is not UTF-8.
  explicit Alphabet(std::string_view characters);

  [[nodiscard]] std::uint32_t size() const;

  /// Each converts between a rank and a byte or code point.
  [[nodiscard]] char32_t code_at(std::uint32_t rank) const;
  [[nodiscard]] std::optional<std::uint32_t> rank_of(char32_t code) const;

  void append(std::string& text, std::uint32_t rank) const;

  /// Takes the first character off a text that is not empty. Returns its rank, if it has one.
  std::optional<std::uint32_t> take(std::string_view& text) const;

  [[nodiscard]] bool is_bytes() const { return !unicode_; }
  [[nodiscard]] bool is_listed() const { return !listed_.empty(); }

 private:
  bool unicode_ = false;
  std::u32string listed_;
};

}  // namespace simcheck::detail::text
