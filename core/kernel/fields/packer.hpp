#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include <simcheck/core/kernel/base/word.hpp>
#include <simcheck/core/kernel/text/value.hpp>

// Compact bytes for states that wait in memory. They are never stored, and only the program that
// wrote them reads them, so they have no version and the reader checks nothing.
namespace simcheck::detail::fields {

using Bytes = std::span<const std::uint8_t>;

class Packer {
 public:
  /// What is `portable` holds no address, so another process can unpack it.
  explicit Packer(bool portable = false) : portable_(portable) {}
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;

  /// Seven bits to a byte, so that small numbers take one.
  void number(std::uint64_t number) {
    constexpr std::size_t longest = 10;
    std::uint8_t* cursor = room_for(longest);
    for (; number >= 0x80; number >>= 7) *cursor++ = static_cast<std::uint8_t>(number | 0x80);
    *cursor++ = static_cast<std::uint8_t>(number);
    end_ = cursor;
  }

  void signed_number(std::int64_t value) {
    number((static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63));
  }

  void raw(const void* data, std::size_t size) {
    if (size == 0) return;
    std::uint8_t* const cursor = room_for(size);
    std::memcpy(cursor, data, size);
    end_ = cursor + size;
  }

  void text(std::string_view text);
  void word(Word word);
  void value(const Value& value);

  [[nodiscard]] Bytes bytes() const { return {storage_.data(), size()}; }
  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(end_ - storage_.data());
  }

  /// Keeps the first `size` bytes.
  void truncate(std::size_t size = 0) { end_ = storage_.data() + size; }

 private:
  std::uint8_t* room_for(std::size_t size) {
    if (static_cast<std::size_t>(limit_ - end_) < size) [[unlikely]] {
      grow(size);
    }
    return end_;
  }

  void grow(std::size_t extra);

  std::vector<std::uint8_t> storage_;
  std::uint8_t* end_ = nullptr;
  std::uint8_t* limit_ = nullptr;
  bool portable_;
};

class Unpacker {
 public:
  explicit Unpacker(const std::uint8_t* start) : cursor_(start) {}

  std::uint64_t number() {
    std::uint64_t byte = *cursor_++;
    std::uint64_t number = byte & 0x7f;
    for (int shift = 7; byte >= 0x80; shift += 7) {
      byte = *cursor_++;
      number |= (byte & 0x7f) << shift;
    }
    return number;
  }

  std::int64_t signed_number() {
    const std::uint64_t folded = number();
    return static_cast<std::int64_t>((folded >> 1) ^ (0 - (folded & 1)));
  }

  void raw(void* data, std::size_t size) {
    if (size != 0) std::memcpy(data, cursor_, size);
    cursor_ += size;
  }

  /// A view of the packed bytes.
  std::string_view text();
  Word word();
  Value value();

  [[nodiscard]] const std::uint8_t* position() const { return cursor_; }

 private:
  const std::uint8_t* cursor_;
};

}  // namespace simcheck::detail::fields
