#pragma once

#include <cerrno>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include <simcheck/core/systems/linux/net/calls.hpp>
#include <simcheck/core/systems/linux/net/mailbox.hpp>
#include <simcheck/core/systems/linux/net/stream.hpp>

namespace simcheck::detail::net {

/// A stream or a mailbox as an open file, which adds blocking, timeouts and the caller's buffers.
class Socket final : public Pollable {
 public:
  /// What `recvmsg` reports besides the bytes.
  struct Origin {
    std::optional<Endpoint> from;
    bool truncated = false;
  };

  /// Of `flags`, only SOCK_NONBLOCK counts.
  Socket(std::shared_ptr<Port> port, int flags);

  [[nodiscard]] Port& port() const { return *port_; }
  /// One of these is null.
  [[nodiscard]] Stream* stream() const { return dynamic_cast<Stream*>(port_.get()); }
  [[nodiscard]] Mailbox* mailbox() const { return dynamic_cast<Mailbox*>(port_.get()); }

  // `flags` are those of `send` and `recv`.
  Result send(Context& context, const Buffers& buffers, int flags, std::optional<Endpoint> to);
  Result receive(Context& context, const Buffers& buffers, int flags, Origin& origin);

  /// For a call that cannot finish yet. It blocks if it may, and else gives the bytes that it has
  /// moved, or `error`.
  [[nodiscard]] Result wait(Context& context, int flags, Nanoseconds timeout, int error) const;

  Result read(Context& context, const Buffers& buffers) override;
  Result write(Context& context, const Buffers& buffers) override;
  [[nodiscard]] std::uint32_t readiness(Context& context) const override;
  [[nodiscard]] Edges edges(Context& /*context*/) const override { return port_->edges(); }
  void describe(Context& context, struct stat& status) const override;
  Result control(Context& context, std::uint64_t request, Address argument) override;

  Nanoseconds send_timeout = 0;  // 0 is none.
  Nanoseconds receive_timeout = 0;
  std::map<std::pair<int, int>, int> options;  // By level and name, those that have been set.

 private:
  int closed(Context& context) override;

  Result send_bytes(Context& context, const Buffers& buffers, int flags) const;
  Result receive_bytes(Context& context, const Buffers& buffers, int flags) const;

  std::shared_ptr<Port> port_;
};

/// Calls `handle` with the socket that the first argument names, or gives the error for its lack.
template <Result (*handle)(Context&, Socket&)>
Result with_socket(Context& context) {
  const std::shared_ptr<sys::OpenFile> file =
      context.process.descriptors.find(context.argument<int>(0));
  auto* socket = dynamic_cast<Socket*>(file.get());
  return socket != nullptr ? handle(context, *socket) : Result::error(file ? ENOTSOCK : EBADF);
}

/// Makes a stream follow the socket's options for keep-alive probes and for its timeout.
void apply_timer_options(const Socket& socket);

}  // namespace simcheck::detail::net
