#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include <simcheck/core/systems/linux/net/network.hpp>

namespace simcheck::detail::net {

/// A TCP or Unix stream socket, with Linux's errors and readiness. A member that returns an `int`
/// returns 0 or an errno, and none blocks.
///
/// Segments arrive in order. One that meets a cut link or a host without power is sent again after
/// ever longer pauses, until the connection times out. Acknowledgements are not simulated: a
/// sender simply knows how much its peer has read.
class Stream final : public Port, public std::enable_shared_from_this<Stream> {
 public:
  using Port::Port;

  /// Joins two new Unix sockets.
  static void pair(const std::shared_ptr<Stream>& left, const std::shared_ptr<Stream>& right);

  int bind(Endpoint endpoint);
  int listen(int backlog);
  /// Null if no connection waits.
  std::shared_ptr<Stream> accept();
  /// TCP answers EINPROGRESS and then EALREADY until it can tell how the attempt ended.
  int connect(Endpoint endpoint);

  /// Why nothing can be sent: EAGAIN if that may change, or 0 if there is `room`.
  int obstacle_to_sending();
  [[nodiscard]] std::size_t room() const;
  /// There must be room for the bytes.
  void send(std::string_view bytes);

  /// What has arrived and has not been consumed.
  [[nodiscard]] std::string_view received() const {
    return std::string_view(inbox_).substr(consumed_);
  }
  void consume(std::size_t count);
  /// Why nothing has been received: EAGAIN if that may change, or 0 at the end of the stream.
  int obstacle_to_receiving();

  int shut_down(bool reading, bool writing);
  void close();

  /// Probes a silent peer after `idle`, and gives up after `patience` more. An `idle` of 0 stops
  /// it.
  void keep_alive(Nanoseconds idle, Nanoseconds patience);

  /// The events of `poll`.
  [[nodiscard]] std::uint32_t readiness() const;
  [[nodiscard]] bool is_listening() const { return state_ == State::listening; }
  [[nodiscard]] bool is_connected() const { return state_ == State::open; }
  [[nodiscard]] const Endpoint& remote() const { return remote_; }

  /// With Linux's default of 15 retransmissions.
  static constexpr Nanoseconds default_timeout = 924 * second;

  Nanoseconds timeout = default_timeout;
  bool resets_on_close = false;

 private:
  enum class State : std::uint8_t { closed, listening, connecting, open };

  struct Segment {
    enum class Kind : std::uint8_t { syn, syn_ack, data, probe, fin, reset };

    Kind kind = Kind::data;
    std::string bytes = {};
    Nanoseconds due = 0;
    std::uint64_t id = 0;
  };

  [[nodiscard]] bool is_local() const { return family() == Family::local; }
  [[nodiscard]] bool clashes(const Endpoint& endpoint) const;
  [[nodiscard]] std::shared_ptr<Stream> live_peer() const;
  [[nodiscard]] std::shared_ptr<Stream> find_listener(const Endpoint& endpoint) const;
  void enrol();
  int connect_locally(Endpoint endpoint);
  int connect_over_tcp();
  int outcome_of_connecting();
  std::shared_ptr<Stream> spawn_for(const std::shared_ptr<Stream>& client);
  void close_locally(bool resets);

  // In transport.cpp.
  void transmit(Segment segment);
  void deliver_due();
  void retransmit();
  bool deliver(const Segment& segment);
  bool deliver_syn();
  void take(const Segment& segment);
  void answer_with_reset();
  void take_reset();
  void end(int error);
  void probe_later(std::uint32_t setting);
  void observe(Traffic::Kind kind, const Segment* segment = nullptr) const;

  State state_ = State::closed;
  Endpoint remote_;
  Stack* destination_ = nullptr;
  std::weak_ptr<Stream> peer_;
  std::uint64_t connection_ = 0;
  std::uint16_t service_ = 0;  // The listener's port.

  bool enrolled_ = false;    // It is among its stack's streams.
  bool attempting_ = false;  // `connect` has yet to report how it ended.
  bool was_connected_ = false;
  bool reading_shut_ = false;
  bool writing_shut_ = false;
  bool got_fin_ = false;
  bool sent_fin_ = false;
  bool abandoned_ = false;  // Its owner has closed it.

  std::deque<std::shared_ptr<Stream>> pending_;
  std::size_t backlog_ = 0;

  std::string inbox_;
  std::size_t consumed_ = 0;
  std::deque<Segment> outbox_;
  std::size_t unread_ = 0;  // Of the bytes that it has sent.
  std::size_t peer_buffer_ = default_buffer;
  mutable bool was_full_ = false;

  bool delivering_ = false;  // An event will come, or is in progress, for the head of the outbox.
  Nanoseconds backoff_ = 0;
  Nanoseconds stuck_since_ = 0;

  Nanoseconds keep_alive_idle_ = 0;
  Nanoseconds keep_alive_patience_ = 0;
  std::uint32_t keep_alive_setting_ = 0;
};

}  // namespace simcheck::detail::net
