#include <sys/uio.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>

#include <simcheck/core/systems/linux/memory.hpp>

namespace simcheck::detail::sys {
namespace {

constexpr std::uint64_t longest_transfer = INT_MAX & ~(page_size - 1);

char* pointer_to(Address address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr): it was a pointer.
}

}  // namespace

std::optional<std::string> Memory::read_text(Address from, std::size_t limit) {
  std::string text;
  while (text.size() < limit) {
    const std::size_t done = text.size();
    text.resize(std::min(limit, done + page_size - ((from + done) % page_size)));
    if (!read(from + done, &text[done], text.size() - done)) return std::nullopt;
    if (const std::size_t end = text.find('\0', done); end != std::string::npos) {
      text.resize(end);
      break;
    }
  }
  return text;
}

bool OwnMemory::read(Address from, void* to, std::size_t size) {
  if (size > 0 && from >= page_size) std::memcpy(to, pointer_to(from), size);
  return size == 0 || from >= page_size;
}

bool OwnMemory::write(Address to, const void* from, std::size_t size) {
  if (size > 0 && to >= page_size) std::memcpy(pointer_to(to), from, size);
  return size == 0 || to >= page_size;
}

std::optional<std::string> OwnMemory::read_text(Address from, std::size_t limit) {
  if (from < page_size) return std::nullopt;
  return std::string(pointer_to(from), strnlen(pointer_to(from), limit));
}

Buffers::Buffers(Memory& memory, Address address, std::uint64_t size)
    : memory_(&memory), pieces_{{address, size}}, size_(std::min(size, longest_transfer)) {}

Buffers Buffers::from_vector(Memory& memory, Address vector, std::uint64_t count) {
  static_assert(sizeof(Piece) == sizeof(iovec));
  Buffers buffers(memory, 0, 0);
  buffers.pieces_.resize(count <= IOV_MAX ? count : 0);
  if (count > IOV_MAX) {
    buffers.error_ = EINVAL;
  } else if (!memory.read(vector, buffers.pieces_.data(), count * sizeof(Piece))) {
    buffers.error_ = EFAULT;
  }
  for (const Piece& piece : buffers.pieces_) {
    if (piece.size > SSIZE_MAX) buffers.error_ = EINVAL;
    buffers.size_ += std::min(piece.size, longest_transfer - buffers.size_);
  }
  return buffers;
}

bool Buffers::aligned_to(std::uint64_t unit) const {
  return std::ranges::all_of(pieces_, [unit](const Piece& piece) {
    return piece.address % unit == 0 && piece.size % unit == 0;
  });
}

template <class Copy>
bool Buffers::for_each_part(std::uint64_t skip, std::uint64_t size, const Copy& copy) const {
  std::uint64_t done = 0;
  for (const Piece& piece : pieces_) {
    const std::uint64_t skipped = std::min(skip, piece.size);
    skip -= skipped;
    const std::uint64_t length = std::min(piece.size - skipped, size - done);
    if (length > 0 && !copy(piece.address + skipped, done, length)) return false;
    done += length;
  }
  return done == size;
}

std::optional<std::string> Buffers::gather(std::uint64_t skip, std::uint64_t limit) const {
  std::string bytes(std::min(limit, size_ - std::min(skip, size_)), '\0');
  const auto copy = [&](Address address, std::uint64_t done, std::uint64_t length) {
    return memory_->read(address, &bytes[done], length);
  };
  if (!for_each_part(skip, bytes.size(), copy)) return std::nullopt;
  return bytes;
}

bool Buffers::scatter(std::string_view bytes, std::uint64_t skip) const {
  return for_each_part(skip, bytes.size(),
                       [&](Address address, std::uint64_t done, std::uint64_t length) {
                         return memory_->write(address, &bytes[done], length);
                       });
}

}  // namespace simcheck::detail::sys
