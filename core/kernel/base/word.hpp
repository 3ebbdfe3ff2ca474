#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/core/kernel/base/node_id.hpp>

// The base of the kernel: small types that everything else is built from, and that know nothing of
// models.
//
//     word.hpp, word_map.hpp   names that are as cheap to compare and hash as integers
//     node_id.hpp, time.hpp    participants and virtual time, as types that a search can recognise
//     hash.hpp, random.hpp     the hash and the generator on which stored digests depend
//     event_queue.hpp          the heap of pending events
//     errors.hpp, assert.hpp   the user's mistakes, and simcheck's own
//     thread_pool.hpp          the one pool of real threads
//     harness_scope.hpp        tells simcheck's work from that of the code under test
namespace simcheck {

/// A verb, argument, label or property name: `deliver`, `42`, `n1`.
///
/// A word is a stem and perhaps a number. Its key is the stem's hash plus that number, so building,
/// comparing and hashing words touches no text, and equal spellings always have equal keys.
class Word {
 public:
  /// No word at all.
  constexpr Word() = default;

  consteval Word(const char* literal) : text_(literal), key_(key_of(literal)) {}

  template <std::integral T>
  constexpr Word(T number) : text_(""), key_(zero_key + static_cast<std::uint64_t>(number)) {
    if constexpr (std::signed_integral<T>) {
      if (number < 0) {
        text_ = "-";
        key_ = minus_key + 1 - static_cast<std::uint64_t>(number);
      }
    }
  }

  constexpr Word(NodeId node) : text_("n"), key_(first_node_key + node.index) {}

  /// `Word("client", 2)` is `client2`. The stem must not end in a digit.
  constexpr Word(Word stem, std::uint64_t number)
      : text_(stem.text_), key_(stem.key_ + number + 1) {}

  /// A word for text known only at run time. Each distinct stem is kept until the program ends.
  static Word intern(std::string_view text);

  [[nodiscard]] constexpr bool empty() const { return text_ == nullptr; }
  [[nodiscard]] constexpr std::uint64_t key() const { return key_; }
  [[nodiscard]] constexpr bool is_number() const {
    return !empty() && (text_[0] == '\0' || (text_[0] == '-' && text_[1] == '\0'));
  }

  [[nodiscard]] constexpr bool is_node() const {
    return key_ - first_node_key <= std::numeric_limits<std::uint32_t>::max();
  }

  /// The integer that this word was made from. Throws std::logic_error if it is no number.
  template <std::integral T = int>
  [[nodiscard]] constexpr T number() const {
    if (!is_number() && !spells_a_number()) [[unlikely]] {
      refuse("number");
    }
    return static_cast<T>(text_[0] == '-' ? minus_key + 1 - key_ : key_ - zero_key);
  }

  /// The node that this word was made from. Throws std::logic_error if it is another word. The
  /// empty word gives an id that no node has, so that `apply` may ask before it looks at the verb.
  [[nodiscard]] constexpr NodeId node() const {
    if (!is_node()) [[unlikely]] {
      if (!empty()) refuse("node");
      return {std::numeric_limits<std::uint32_t>::max()};
    }
    return {static_cast<std::uint32_t>(key_ - first_node_key)};
  }

  /// The word without its number, and that number.
  [[nodiscard]] std::string_view stem() const;
  [[nodiscard]] std::optional<std::uint64_t> suffix() const;

  [[nodiscard]] std::string text() const;

  friend constexpr bool operator==(Word left, Word right) { return left.key_ == right.key_; }

 private:
  static constexpr std::uint64_t zero_key = detail::base::golden_gamma + 1;
  static constexpr std::uint64_t minus_key = detail::base::combine(detail::base::golden_gamma, '-');
  static constexpr std::uint64_t first_node_key =
      detail::base::combine(detail::base::golden_gamma, 'n') + 2;

  struct Spelling {
    std::string_view stem;
    std::optional<std::uint64_t> number;
  };

  /// Digits with a leading zero, or too many to fit, stay in the stem.
  static constexpr Spelling split(std::string_view text) {
    const std::size_t start = text.find_last_not_of("0123456789") + 1;
    const std::string_view digits = text.substr(start);
    if (digits.empty() || (digits.size() > 1 && digits[0] == '0')) return {text, std::nullopt};
    // After a stem, the largest number would wrap round to the key of the bare stem.
    const std::uint64_t most = std::numeric_limits<std::uint64_t>::max() - (start == 0 ? 0 : 1);
    detail::base::Uint128 number = 0;
    for (const char digit : digits) {
      number = (number * 10) + static_cast<unsigned>(digit - '0');
      if (number > most) return {text, std::nullopt};
    }
    return {text.substr(0, start), static_cast<std::uint64_t>(number)};
  }

  static constexpr std::uint64_t stem_key(std::string_view stem) {
    std::uint64_t key = detail::base::golden_gamma;
    for (const char letter : stem)
      key = detail::base::combine(key, static_cast<unsigned char>(letter));
    return key;
  }

  static constexpr std::uint64_t key_of(std::string_view text) {
    const Spelling spelling = split(text);
    return stem_key(spelling.stem) + (spelling.number ? *spelling.number + 1 : 0);
  }

  /// True for a literal such as "42", which keeps its digits in its text.
  [[nodiscard]] constexpr bool spells_a_number() const {
    if (empty()) return false;
    const Spelling spelling = split(text_);
    return spelling.number && (spelling.stem.empty() || spelling.stem == "-");
  }

  [[noreturn, gnu::cold]] void refuse(const char* wanted) const;

  const char* text_ = nullptr;
  std::uint64_t key_ = 0;
};

}  // namespace simcheck
