#include <algorithm>

#include <simcheck/core/kernel/fields/packer.hpp>

namespace simcheck::detail::fields {
namespace {

enum class PackedWord : std::uint8_t { empty, by_address, spelled };

}  // namespace

void Packer::grow(std::size_t extra) {
  const std::size_t used = size();
  storage_.resize(std::max(2 * storage_.size(), used + extra));
  end_ = storage_.data() + used;
  limit_ = storage_.data() + storage_.size();
}

void Packer::text(std::string_view text) {
  number(text.size());
  raw(text.data(), text.size());
}

void Packer::word(Word word) {
  if (word.empty()) {
    number(static_cast<std::uint64_t>(PackedWord::empty));
  } else if (portable_) {
    number(static_cast<std::uint64_t>(PackedWord::spelled));
    text(word.text());
  } else {
    number(static_cast<std::uint64_t>(PackedWord::by_address));
    raw(&word, sizeof word);
  }
}

void Packer::value(const Value& value) {
  number(static_cast<std::uint64_t>(value.kind));
  text(value.key);
  text(value.text);
  number(value.items.size());
  for (const Value& item : value.items) this->value(item);
}

std::string_view Unpacker::text() {
  const std::size_t size = number();
  const std::string_view text(reinterpret_cast<const char*>(cursor_), size);
  cursor_ += size;
  return text;
}

Word Unpacker::word() {
  Word word;
  switch (static_cast<PackedWord>(number())) {
    case PackedWord::empty:
      break;
    case PackedWord::by_address:
      raw(&word, sizeof word);
      break;
    case PackedWord::spelled:
      word = Word::intern(text());
      break;
  }
  return word;
}

Value Unpacker::value() {
  Value value;
  value.kind = static_cast<Value::Kind>(number());
  value.key = text();
  value.text = text();
  value.items.resize(number());
  for (Value& item : value.items) item = this->value();
  return value;
}

}  // namespace simcheck::detail::fields
