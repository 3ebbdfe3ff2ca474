#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace simcheck::detail::sys {

using Address = std::uint64_t;

inline constexpr std::uint64_t page_size = 4096;

/// The caller's memory. An access fails, and the call with EFAULT, if the address is bad.
class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  [[nodiscard]] virtual bool read(Address from, void* to, std::size_t size) = 0;
  [[nodiscard]] virtual bool write(Address to, const void* from, std::size_t size) = 0;
  /// The text before a zero byte, cut off at `limit` bytes. By default it is read page by page.
  virtual std::optional<std::string> read_text(Address from, std::size_t limit);

  template <class T>
  std::optional<T> load(Address from) {
    T value;
    return read(from, &value, sizeof value) ? std::optional(value) : std::nullopt;
  }

  template <class T>
  [[nodiscard]] bool store(Address to, const T& value) {
    return write(to, &value, sizeof value);
  }
};

/// The memory of this process. Only the first page counts as bad; other wild pointers crash.
class OwnMemory final : public Memory {
 public:
  bool read(Address from, void* to, std::size_t size) override;
  bool write(Address to, const void* from, std::size_t size) override;
  std::optional<std::string> read_text(Address from, std::size_t limit) override;
};

/// The caller's buffer, or its several buffers, as one run of bytes.
class Buffers {
 public:
  Buffers(Memory& memory, Address address, std::uint64_t size);
  /// From an array of `iovec`. Check `error` before use.
  static Buffers from_vector(Memory& memory, Address vector, std::uint64_t count);

  /// 0, or the errno for a vector that is unreadable or too long.
  [[nodiscard]] int error() const { return error_; }
  /// At most what Linux moves in one call, which is just under 2 GiB.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Whether every address and size is a multiple of `unit`.
  [[nodiscard]] bool aligned_to(std::uint64_t unit) const;

  /// Copies out at most `limit` bytes, after the first `skip`.
  [[nodiscard]] std::optional<std::string> gather(std::uint64_t skip, std::uint64_t limit) const;
  /// Copies in `bytes`, which must fit, after the first `skip`.
  [[nodiscard]] bool scatter(std::string_view bytes, std::uint64_t skip = 0) const;

 private:
  struct Piece {
    Address address = 0;
    std::uint64_t size = 0;
  };

  /// Calls `copy(address, bytes before it, length)` for each part of a range.
  template <class Copy>
  bool for_each_part(std::uint64_t skip, std::uint64_t size, const Copy& copy) const;

  Memory* memory_;
  std::vector<Piece> pieces_;
  std::uint64_t size_ = 0;
  int error_ = 0;
};

}  // namespace simcheck::detail::sys
