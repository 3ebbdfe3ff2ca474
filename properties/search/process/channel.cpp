#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>

#include <simcheck/properties/search/process/channel.hpp>

namespace simcheck::detail::process {
namespace {

/// Repeats a read or a write, given the bytes done so far, until all are. False if it cannot.
template <class Transfer>
bool transfer_all(std::size_t bytes, const Transfer& transfer) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = transfer(done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return true;
}

bool receive_all(int socket, void* target, std::size_t bytes) {
  return transfer_all(bytes, [&](std::size_t done) {
    return ::recv(socket, static_cast<char*>(target) + done, bytes - done, 0);
  });
}

}  // namespace

int checked(long result, const char* doing) {
  if (result >= 0) return static_cast<int>(result);
  throw std::system_error(errno, std::generic_category(), std::string("cannot ") + doing);
}

std::pair<Channel, Channel> Channel::open() {
  std::array<int, 2> ends{};
  checked(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "open a socket");
  return {Channel(codec::Descriptor(ends[0])), Channel(codec::Descriptor(ends[1]))};
}

void Channel::send(std::string_view message) const {
  const std::uint64_t size = message.size();
  std::string frame(reinterpret_cast<const char*>(&size), sizeof size);
  frame += message;
  transfer_all(frame.size(), [&](std::size_t done) {
    return ::send(descriptor(), frame.data() + done, frame.size() - done, MSG_NOSIGNAL);
  });
}

std::optional<std::string> Channel::receive() const {
  std::uint64_t size = 0;
  if (!receive_all(descriptor(), &size, sizeof size)) return std::nullopt;
  std::string message(size, '\0');
  if (!receive_all(descriptor(), message.data(), size)) return std::nullopt;
  return message;
}

MemoryFile::MemoryFile() : file_(checked(::memfd_create("simcheck", MFD_CLOEXEC), "share memory")) {
  checked(::fcntl(descriptor(), F_SETFL, O_APPEND), "share memory");
}

void MemoryFile::append(std::string_view text) const {
  const bool written = transfer_all(text.size(), [&](std::size_t done) {
    return ::write(descriptor(), text.data() + done, text.size() - done);
  });
  checked(written ? 0 : -1, "write to shared memory");
}

void MemoryFile::resize(std::size_t bytes) const {
  checked(::ftruncate(descriptor(), static_cast<off_t>(bytes)), "resize shared memory");
}

std::string MemoryFile::tail(std::size_t bytes) const {
  struct stat status = {};
  checked(::fstat(descriptor(), &status), "read shared memory");
  const auto size = static_cast<std::size_t>(status.st_size);
  std::string text(std::min(size, bytes), '\0');
  transfer_all(text.size(), [&](std::size_t done) {
    const std::size_t left = text.size() - done;
    return ::pread(descriptor(), text.data() + done, left, static_cast<off_t>(size - left));
  });
  return text;
}

}  // namespace simcheck::detail::process
