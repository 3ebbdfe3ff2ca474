#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <simcheck/core/systems/cluster/context.hpp>

// Byte streams between the nodes of a cluster, for models of protocols that run over TCP. They are
// built on ordinary messages and one timer, so every fault and every search applies to them.
namespace simcheck {

/// Names a connection, and is the same at both its ends.
struct StreamId {
  NodeId opener;
  std::uint32_t life = 0;  // The opener's.
  std::uint32_t number = 0;
  SIMCHECK_FIELDS(opener, life, number)

  friend auto operator<=>(const StreamId&, const StreamId&) = default;
};

/// The message that carries streams. Make it the system's Message, or one kind in its variant.
struct Segment {
  enum class Kind : std::uint8_t { open, data, fin, reset };

  Kind kind = Kind::data;
  StreamId stream;
  std::uint32_t acceptor_life = 0;  // It keeps a segment from being taken in two lives.
  std::uint64_t offset = 0;         // Of its bytes. A `fin` takes up one more.
  std::string bytes = {};
  std::uint64_t received = 0;  // How far its sender has got in the other direction.
  SIMCHECK_FIELDS(kind, stream, acceptor_life, offset, bytes, received)
};

struct StreamEvent {
  enum class Kind : std::uint8_t {
    accepted,   // A peer has connected.
    data,       // Some bytes have come, in order, but not always as they were written.
    closed,     // The peer will write no more.
    reset,      // The peer has lost the connection.
    timed_out,  // The peer has not answered.
  };

  Kind kind = Kind::data;
  StreamId stream;
  NodeId peer;
  std::string bytes = {};
};

/// A node's connections. Keep one as a field of the node, and pass it each Segment and its timer.
///
/// Each connection is ordered and has a bounded buffer, and connections are not ordered among
/// themselves. A node that goes down tells nobody, so its peers learn of that only when they write.
class Streams {
 public:
  static constexpr Word timer = "streams";

  struct Settings {
    std::size_t buffer = 65'536;  // For bytes that the peer has yet to acknowledge.
    Ticks resend_after = 50;
    std::uint32_t resends = 8;  // Without progress, before a connection times out.
  };

  Streams() = default;
  explicit Streams(const Settings& settings) : settings_(settings) {}

  /// It may be written to at once.
  template <class System>
  StreamId connect(const Context<System>& context, NodeId peer) {
    const StreamId stream = open(context, peer);
    flush(context);
    return stream;
  }

  /// Returns how many bytes there was room for. That is 0 once the connection has ended.
  template <class System>
  std::size_t write(const Context<System>& context, StreamId stream, std::string_view bytes) {
    const std::size_t taken = append(context, stream, bytes);
    flush(context);
    return taken;
  }

  /// Ends this direction, after all that has been written.
  template <class System>
  void close(const Context<System>& context, StreamId stream) {
    finish(context, stream);
    flush(context);
  }

  template <class System>
  [[nodiscard]] std::vector<StreamEvent> on_segment(const Context<System>& context, NodeId from,
                                                    const Segment& segment) {
    std::vector<StreamEvent> events = take(context, from, segment);
    flush(context);
    return events;
  }

  /// For when `Streams::timer` fires.
  template <class System>
  [[nodiscard]] std::vector<StreamEvent> on_timer(const Context<System>& context) {
    std::vector<StreamEvent> events = resend(context);
    flush(context);
    return events;
  }

 private:
  struct End {
    enum class State : std::uint8_t { connecting, accepting, open, broken };

    [[nodiscard]] bool awaits_answer() const;

    State state = State::connecting;
    NodeId peer;
    std::uint32_t acceptor_life = 0;
    std::uint64_t acknowledged = 0;
    std::string unacknowledged = {};
    bool closing = false;
    bool fin_acknowledged = false;
    std::uint64_t received = 0;
    std::uint32_t resends = 0;
    SIMCHECK_FIELDS(state, peer, acceptor_life, acknowledged, unacknowledged, closing,
                    fin_acknowledged, received, resends)
  };

  template <class System>
  void flush(const Context<System>& context) {
    for (auto& [peer, segment] : std::exchange(outgoing_, {}))
      context.send(peer, std::move(segment));
    update_timer(context);
  }

  StreamId open(const NodeContext& context, NodeId peer);
  std::size_t append(const NodeContext& context, StreamId stream, std::string_view bytes);
  void finish(const NodeContext& context, StreamId stream);
  std::vector<StreamEvent> take(const NodeContext& context, NodeId from, const Segment& segment);
  void take_open(const NodeContext& context, NodeId from, const Segment& segment);
  void take_data(End& end, const Segment& segment, std::vector<StreamEvent>& events);
  std::vector<StreamEvent> resend(const NodeContext& context);
  void transmit(const NodeContext& context, StreamId stream, const End& end, std::size_t skipped);
  void emit(StreamId stream, const End& end, Segment::Kind kind, std::uint64_t offset = 0,
            std::string bytes = {});
  void update_timer(const NodeContext& context) const;

  Settings settings_;
  std::map<StreamId, End> ends_;  // Those that have ended stay, so that late segments are known.
  std::uint32_t opened_ = 0;
  std::vector<std::pair<NodeId, Segment>> outgoing_;

 public:
  SIMCHECK_FIELDS(ends_, opened_)
};

}  // namespace simcheck
