#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include <simcheck/core/systems/linux/net/network.hpp>

namespace simcheck::detail::net {

struct Datagram {
  Endpoint from;
  std::string bytes;
};

/// A UDP or Unix datagram socket. A member that returns an `int` returns 0 or an errno.
class Mailbox final : public Port, public std::enable_shared_from_this<Mailbox> {
 public:
  using Port::Port;

  /// Joins two new Unix sockets.
  static void pair(const std::shared_ptr<Mailbox>& left, const std::shared_ptr<Mailbox>& right);

  int bind(Endpoint endpoint);
  /// Without an endpoint, it forgets its peer.
  int connect(std::optional<Endpoint> endpoint);
  /// Without an endpoint, it sends to its peer. Only a Unix socket ever answers EAGAIN.
  int send(std::string bytes, std::optional<Endpoint> to);

  /// Null if none has arrived.
  [[nodiscard]] const Datagram* front() const { return queue_.empty() ? nullptr : &queue_.front(); }
  void pop();

  int shut_down(bool reading, bool writing);
  void close();

  [[nodiscard]] std::uint32_t readiness() const;
  [[nodiscard]] bool is_shut_for_reading() const { return reading_shut_; }
  [[nodiscard]] const std::optional<Endpoint>& remote() const { return remote_; }

 private:
  static std::shared_ptr<Mailbox> find(const Stack& stack, const Endpoint& endpoint);

  int send_locally(std::string bytes, const std::optional<Endpoint>& to);
  void arrive(Stack& destination, const Endpoint& to, const Datagram& datagram, Traffic traffic);
  [[nodiscard]] bool has_room() const { return queued_bytes_ < receive_buffer; }
  void push(Datagram datagram);

  std::optional<Endpoint> remote_;
  std::weak_ptr<Mailbox> peer_;  // Of a Unix socket.
  std::deque<Datagram> queue_;
  std::size_t queued_bytes_ = 0;
  bool reading_shut_ = false;
  bool writing_shut_ = false;
  bool closed_ = false;
};

}  // namespace simcheck::detail::net
