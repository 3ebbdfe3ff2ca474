#include <algorithm>
#include <array>
#include <bit>

#include <simcheck/core/kernel/text/text.hpp>

namespace simcheck::detail::text {
namespace {

/// The length of the printable UTF-8 character that starts the text, or 0 if there is none.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= ' ' && lead != 0x7f ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = (code << 6) | static_cast<std::uint32_t>(byte & 0x3f);
  }
  constexpr std::array<std::uint32_t, 5> least = {0, 0, 0xa0, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  const bool marker = code == 0xfeff || code == 0xfffe || code == 0xffff;
  return code >= least.at(length) && code <= 0x10ffff && !surrogate && !marker ? length : 0;
}

bool can_stand_bare(std::string_view text) {
  if (text.empty() || equal_ignoring_case(text, "nil")) return false;
  while (!text.empty()) {
    const std::size_t length = is_bare(text[0]) ? character_length(text) : 0;
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

void append_escaped(std::string& out, std::string_view text, bool in_quotes) {
  while (!text.empty()) {
    const char byte = text[0];
    const std::size_t length = character_length(text);
    if (in_quotes && (byte == '"' || byte == '\\')) out += '\\';
    if (length == 1) {
      out += byte;
    } else if (length > 1) {
      out += text.substr(0, length);
    } else if (byte == '\n') {
      out += in_quotes ? "\\n" : "\n";
    } else if (byte == '\t') {
      out += in_quotes ? "\\t" : "\t";
    } else {
      // A disk's snapshot is mostly these, so no format string is parsed.
      constexpr std::string_view digits = "0123456789abcdef";
      for (const char part : {'\\', 'x', digits[(byte >> 4) & 0xf], digits[byte & 0xf]})
        out += part;
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

void append_atom(std::string& out, std::string_view text) {
  if (can_stand_bare(text)) {
    out += text;
    return;
  }
  out += '"';
  append_escaped(out, text, true);
  out += '"';
}

void append_opening(std::string& out, const Value& value) {
  if (!value.text.empty()) append_atom(out, value.text);
  out += value.kind == Value::Kind::list ? '[' : '{';
}

void append_key(std::string& out, const Value& parent, const Value& item) {
  if (parent.kind != Value::Kind::object) return;
  append_atom(out, item.key);
  out += '=';
}

char closing(const Value& value) { return value.kind == Value::Kind::list ? ']' : '}'; }

/// Takes the value's length from `room`, giving up as soon as that runs out.
bool fits(const Value& value, std::ptrdiff_t& room) {
  room -= std::ssize(value.key) + std::ssize(value.text) + 2;
  return room > 0 &&
         std::ranges::all_of(value.items, [&room](const Value& item) { return fits(item, room); });
}

}  // namespace

std::string spell(std::string_view text) {
  std::string out;
  append_atom(out, text);
  return out;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string out = "\"";
  append_escaped(out, text.substr(0, longest), true);
  return out + (text.size() > longest ? "\"..." : "\"");
}

std::string printable(std::string_view text) {
  std::string out;
  append_escaped(out, text, false);
  return out;
}

std::string to_text(const Value& value) {
  std::string out;
  append_text(out, value);
  return out;
}

void append_text(std::string& out, const Value& value) {
  if (value.kind == Value::Kind::nil) {
    out += "nil";
  } else if (value.kind == Value::Kind::atom) {
    append_atom(out, value.text);
  } else {
    append_opening(out, value);
    for (const Value& item : value.items) {
      if (&item != value.items.data()) out += ' ';
      append_key(out, value, item);
      append_text(out, item);
    }
    out += closing(value);
  }
}

void append_wrapped(std::string& out, const Value& value, std::size_t indent) {
  auto room = static_cast<std::ptrdiff_t>(text_width) - static_cast<std::ptrdiff_t>(indent);
  if (value.items.empty() || fits(value, room)) {
    append_text(out, value);
    return;
  }
  append_opening(out, value);
  std::size_t used = text_width;  // Atoms share lines, and anything larger has its own.
  for (const Value& item : value.items) {
    std::string text;
    append_key(text, value, item);
    append_wrapped(text, item, indent + 2);
    if (item.items.empty() && used + 1 + text.size() <= text_width) {
      out += ' ';
      ++used;
    } else {
      out += '\n';
      out.append(indent + 2, ' ');
      used = item.items.empty() ? indent + 2 : text_width;
    }
    out += text;
    used += text.size();
  }
  out += '\n';
  out.append(indent, ' ');
  out += closing(value);
}

std::optional<base::Int128> parse_integer(std::string_view text) {
  if (text.starts_with('-')) return parse_number<std::int64_t>(text);
  return parse_number<std::uint64_t>(text);
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  // ASCII only: the locale must not reach a result.
  const auto lower = [](char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : +byte;
  };
  return std::ranges::equal(left, right, {}, lower, lower);
}

}  // namespace simcheck::detail::text
