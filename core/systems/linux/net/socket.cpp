#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include <simcheck/core/systems/linux/net/socket.hpp>

namespace simcheck::detail::net {
namespace {

/// A call that has moved some bytes reports those, and leaves its error to the next one.
Result progress_or(const Context& context, int error) {
  return context.call.progress > 0 ? Result::of(static_cast<std::int64_t>(context.call.progress))
                                   : Result::error(error);
}

}  // namespace

Socket::Socket(std::shared_ptr<Port> port, int flags)
    : Pollable(O_RDWR | (flags & SOCK_NONBLOCK)), port_(std::move(port)) {}

Result Socket::wait(Context& context, int flags, Nanoseconds timeout, int error) const {
  const bool may_block = (flags & MSG_DONTWAIT) == 0 && (this->flags() & O_NONBLOCK) == 0;
  if (may_block && timeout == 0) return Result::blocked();
  const Nanoseconds now = context.host.clock().monotonic();
  const Nanoseconds deadline = after(context.call.started.value_or(now), timeout);
  return may_block && now < deadline ? Result::blocked(deadline) : progress_or(context, error);
}

Result Socket::send(Context& context, const Buffers& buffers, int flags,
                    std::optional<Endpoint> to) {
  if ((flags & MSG_OOB) != 0) return Result::not_modelled("out-of-band data");
  if (stream() != nullptr) return send_bytes(context, buffers, flags);
  constexpr std::uint64_t more_than_any_buffer = 1 << 24;
  std::optional<std::string> bytes = buffers.gather(0, more_than_any_buffer);
  if (!bytes) return Result::error(EFAULT);
  const int error = mailbox()->send(std::move(*bytes), std::move(to));
  if (error == EAGAIN) return wait(context, flags, send_timeout, EAGAIN);
  return error != 0 ? Result::error(error) : Result::of(static_cast<std::int64_t>(buffers.size()));
}

Result Socket::send_bytes(Context& context, const Buffers& buffers, int flags) const {
  std::uint64_t& sent = context.call.progress;
  do {
    const int obstacle = stream()->obstacle_to_sending();
    if (obstacle == EAGAIN) return wait(context, flags, send_timeout, EAGAIN);
    if (obstacle != 0) return progress_or(context, obstacle);
    const std::optional<std::string> bytes = buffers.gather(sent, stream()->room());
    if (!bytes) return progress_or(context, EFAULT);
    stream()->send(*bytes);
    sent += bytes->size();
  } while (sent < buffers.size());
  return progress_or(context, 0);
}

Result Socket::receive(Context& context, const Buffers& buffers, int flags, Origin& origin) {
  if ((flags & MSG_OOB) != 0) return Result::not_modelled("out-of-band data");
  if ((flags & MSG_ERRQUEUE) != 0) return Result::error(EAGAIN);
  if (stream() != nullptr) return receive_bytes(context, buffers, flags);

  if (const int error = port_->take_error()) return Result::error(error);
  const Datagram* datagram = mailbox()->front();
  if (datagram == nullptr) {
    const Result waited = wait(context, flags, receive_timeout, EAGAIN);
    const bool at_end = waited.kind == Result::Kind::blocked && mailbox()->is_shut_for_reading();
    return at_end ? Result::of(0) : waited;
  }
  const std::size_t whole = datagram->bytes.size();
  const std::string_view bytes = std::string_view(datagram->bytes).substr(0, buffers.size());
  if (!buffers.scatter(bytes)) return Result::error(EFAULT);
  origin = {datagram->from, bytes.size() < whole};
  if ((flags & MSG_PEEK) == 0) mailbox()->pop();
  return Result::of(static_cast<std::int64_t>((flags & MSG_TRUNC) != 0 ? whole : bytes.size()));
}

Result Socket::receive_bytes(Context& context, const Buffers& buffers, int flags) const {
  std::uint64_t& taken = context.call.progress;
  const bool peeks = (flags & MSG_PEEK) != 0;
  if (!stream()->received().empty()) {
    const std::string_view bytes = stream()->received().substr(0, buffers.size() - taken);
    if (!buffers.scatter(bytes, taken)) return progress_or(context, EFAULT);
    if (peeks) return Result::of(static_cast<std::int64_t>(bytes.size()));
    taken += bytes.size();
    stream()->consume(bytes.size());
    if ((flags & MSG_WAITALL) == 0 || taken == buffers.size()) return progress_or(context, 0);
  }
  const int obstacle = stream()->obstacle_to_receiving();
  return obstacle == EAGAIN ? wait(context, flags, receive_timeout, EAGAIN)
                            : progress_or(context, obstacle);
}

Result Socket::read(Context& context, const Buffers& buffers) {
  Origin origin;
  return buffers.size() == 0 ? Result::of(0) : receive(context, buffers, 0, origin);
}

Result Socket::write(Context& context, const Buffers& buffers) {
  return send(context, buffers, 0, std::nullopt);
}

std::uint32_t Socket::readiness(Context& /*context*/) const {
  return stream() != nullptr ? stream()->readiness() : mailbox()->readiness();
}

void Socket::describe(Context& context, struct stat& status) const {
  Pollable::describe(context, status);
  status.st_mode = S_IFSOCK | 0777;
}

Result Socket::control(Context& context, std::uint64_t request, Address argument) {
  constexpr std::uint64_t group_of_socket_requests = 0x89;
  if (request >> 8 == group_of_socket_requests || request == TIOCOUTQ) {
    return unsupported(EINVAL, fmt::format("ioctl {:#x} on a socket", request));
  }
  if (request != FIONREAD) return Result::error(ENOTTY);
  if (stream() != nullptr && stream()->is_listening()) return Result::error(EINVAL);
  std::size_t waiting = stream() != nullptr ? stream()->received().size() : 0;
  if (mailbox() != nullptr && mailbox()->front() != nullptr) {
    waiting = mailbox()->front()->bytes.size();
  }
  return Result::error(context.memory.store(argument, static_cast<int>(waiting)) ? 0 : EFAULT);
}

int Socket::closed(Context& /*context*/) {
  stream() != nullptr ? stream()->close() : mailbox()->close();
  return 0;
}

}  // namespace simcheck::detail::net
