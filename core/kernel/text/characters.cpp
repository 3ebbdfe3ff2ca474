#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

#include <simcheck/core/kernel/text/characters.hpp>

namespace simcheck::detail::text {
namespace {

constexpr char32_t ascii_size = 0x80;
constexpr char32_t first_surrogate = 0xd800;
constexpr char32_t surrogates = 0x800;
constexpr char32_t unicode_end = 0x110000;

constexpr auto ascii_by_rank = [] {
  std::array<std::uint8_t, ascii_size> order{};
  std::array<bool, ascii_size> placed{};
  std::size_t rank = 0;
  const auto place = [&](std::uint8_t first, std::uint8_t last) {
    for (std::uint8_t code = first; code <= last; ++code) {
      if (!placed[code]) order[rank++] = code;
      placed[code] = true;
    }
  };
  place('a', 'z');
  place('A', 'Z');
  place('0', '9');
  place(' ', '~');
  place(0, ascii_size - 1);
  return order;
}();

constexpr auto ascii_ranks = [] {
  std::array<std::uint8_t, ascii_size> ranks{};
  for (std::uint8_t rank = 0; rank < ascii_size; ++rank) ranks[ascii_by_rank[rank]] = rank;
  return ranks;
}();

bool is_scalar(char32_t code) {
  return code < unicode_end && (code < first_surrogate || code >= first_surrogate + surrogates);
}

std::size_t utf8_length(char32_t code) {
  return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

/// Takes one byte alone if the text does not start with valid UTF-8.
std::optional<char32_t> take_utf8(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  text.remove_prefix(1);
  if (length == 0) return lead;
  if (length == 1 || length > 4 || length - 1 > text.size()) return std::nullopt;
  char32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(0, length - 1)) {
    if ((byte & 0xc0) != 0x80) return std::nullopt;
    code = (code << 6) | static_cast<char32_t>(byte & 0x3f);
  }
  if (!is_scalar(code) || utf8_length(code) != length) return std::nullopt;
  text.remove_prefix(length - 1);
  return code;
}

}  // namespace

Alphabet::Alphabet(std::string_view characters) : unicode_(true) {
  while (!characters.empty()) {
    const std::optional<char32_t> code = take_utf8(characters);
    if (!code) throw std::invalid_argument("the alphabet of a text must be valid UTF-8");
    listed_ += *code;
  }
}

std::uint32_t Alphabet::size() const {
  if (is_listed()) return static_cast<std::uint32_t>(listed_.size());
  return unicode_ ? unicode_end - surrogates : 256;
}

char32_t Alphabet::code_at(std::uint32_t rank) const {
  rank = std::min(rank, size() - 1);
  if (is_listed()) return listed_[rank];
  if (rank < ascii_size) return ascii_by_rank[rank];
  return rank < first_surrogate ? rank : rank + surrogates;
}

std::optional<std::uint32_t> Alphabet::rank_of(char32_t code) const {
  if (is_listed()) {
    const std::size_t rank = listed_.find(code);
    if (rank == std::u32string::npos) return std::nullopt;
    return static_cast<std::uint32_t>(rank);
  }
  if (code < ascii_size) return ascii_ranks[code];
  if (unicode_ ? !is_scalar(code) : code >= size()) return std::nullopt;
  return code < first_surrogate ? code : code - surrogates;
}

void Alphabet::append(std::string& text, std::uint32_t rank) const {
  const char32_t code = code_at(rank);
  if (!unicode_ || code < ascii_size) {
    text += static_cast<char>(code);
    return;
  }
  const std::size_t length = utf8_length(code);
  text += static_cast<char>((0xff00U >> length) | (code >> (6 * (length - 1))));
  for (std::size_t left = length - 1; left-- > 0;) {
    text += static_cast<char>(0x80U | ((code >> (6 * left)) & 0x3fU));
  }
}

std::optional<std::uint32_t> Alphabet::take(std::string_view& text) const {
  if (unicode_) {
    const std::optional<char32_t> code = take_utf8(text);
    return code ? rank_of(*code) : std::nullopt;
  }
  const auto byte = static_cast<unsigned char>(text[0]);
  text.remove_prefix(1);
  return rank_of(byte);
}

}  // namespace simcheck::detail::text
