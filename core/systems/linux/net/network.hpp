#pragma once

// A simulated network, and the system calls on sockets, pipes and the other pollable files.
//
// The lower half knows nothing of system calls. A `Network` joins the `Stack` of each host, and
// keeps what is in flight as events in time. A `Stream` is one end of a TCP or Unix connection, and
// a `Mailbox` receives datagrams. Whoever owns the network gives it `Conditions`: the latencies,
// the cut links and the lost datagrams. Within one host everything arrives at once, as on loopback.
//
// The upper half, in calls.hpp, wraps these in open files and adds their calls to a `sys::Table`.

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/linux/call.hpp>

namespace simcheck::detail::net {

using sys::Nanoseconds;

inline constexpr Nanoseconds millisecond = 1'000'000;
inline constexpr Nanoseconds second = 1000 * millisecond;

class Network;
class Stack;
class Stream;

enum class Family : std::uint8_t { internet, local };

/// An IPv4 address and a port in host order, or a Unix socket's name.
struct Endpoint {
  std::uint32_t address = 0;
  std::uint16_t port = 0;
  std::string path = {};  // Absolute, or abstract if it starts with a zero byte.

  friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

inline constexpr std::uint32_t loopback_address = 0x7f00'0001;
/// Host 0 is 10.0.0.1, and the others follow it.
inline constexpr std::uint32_t first_host_address = 0x0a00'0001;

/// How often a file has woken its readers and its writers. Edge-triggered epoll compares these.
struct Edges {
  std::uint64_t in = 0;
  std::uint64_t out = 0;
};

/// Something that happened on the network, for traces and digests.
struct Traffic {
  enum class Kind : std::uint8_t {
    connected,
    refused,
    sent,
    arrived,
    lost,
    closed,
    reset,
    timeout
  };

  Kind kind = Kind::sent;
  std::uint64_t connection = 0;  // From 1; 0 for a datagram.
  std::uint64_t message = 0;     // The same for the sending of some bytes and their fate.
  std::uint32_t from = 0;        // Hosts.
  std::uint32_t to = 0;
  std::uint16_t port = 0;  // The listener's, or the one that a datagram is for.
  std::string_view bytes = {};
};

/// What the network does to traffic between two different hosts. By default, it takes 1 ms.
class Conditions {
 public:
  Conditions() = default;
  Conditions(const Conditions&) = delete;
  Conditions& operator=(const Conditions&) = delete;
  virtual ~Conditions() = default;

  virtual Nanoseconds latency() { return millisecond; }
  [[nodiscard]] virtual bool reaches(std::uint32_t /*from*/, std::uint32_t /*to*/) const {
    return true;
  }
  /// How many of the bytes that are left to send travel in the next segment.
  virtual std::size_t segment_size(std::size_t left) { return left; }
  /// How many times a datagram arrives.
  virtual int copies_of_datagram() { return 1; }
  virtual void observe(const Traffic& /*traffic*/) {}
};

/// What streams and mailboxes have in common: a place on a host.
class Port {
 public:
  Port(Stack& stack, Family family);
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  virtual ~Port() = default;

  [[nodiscard]] Stack& stack() const { return *stack_; }
  [[nodiscard]] Family family() const { return family_; }
  [[nodiscard]] const Endpoint& local() const { return local_; }
  [[nodiscard]] const Edges& edges() const { return edges_; }
  [[nodiscard]] bool is_bound() const { return local_.port != 0 || !local_.path.empty(); }
  /// False once its host has lost power.
  [[nodiscard]] bool is_powered() const;

  /// The pending errno, which is cleared.
  int take_error();

  /// Linux's default for net.core.wmem_default and rmem_default.
  static constexpr std::size_t default_buffer = 212'992;

  std::size_t send_buffer = default_buffer;
  std::size_t receive_buffer = default_buffer;
  bool reuses_address = false;
  bool reuses_port = false;

 protected:
  void wake(bool readers, bool writers);

  Endpoint local_;
  int error_ = 0;

 private:
  Stack* stack_;
  Family family_;
  std::uint32_t boot_;
  Edges edges_;
};

class Mailbox;

/// One host's side of the network.
class Stack {
 public:
  Stack(Network& network, std::uint32_t host) : network_(&network), host_(host) {}

  [[nodiscard]] Network& network() const { return *network_; }
  [[nodiscard]] std::uint32_t host() const { return host_; }
  [[nodiscard]] std::uint32_t address() const { return first_host_address + host_; }
  [[nodiscard]] bool is_own(std::uint32_t address) const;
  /// The host that has an address, as seen from this one. Null if none has.
  [[nodiscard]] Stack* route(std::uint32_t address);
  /// The address that a socket which is not bound to one sends from.
  [[nodiscard]] std::uint32_t source_for(std::uint32_t destination) const;

  /// Forgets every socket and tells no peer, which leaves their connections half open.
  void lose_power();
  void power_on() { powered_ = true; }
  [[nodiscard]] bool is_powered() const { return powered_; }
  [[nodiscard]] std::uint32_t boots() const { return boots_; }

  /// Whether some socket waits for connections or datagrams from other hosts.
  [[nodiscard]] bool serves() const;

  /// A port from Linux's ephemeral range that no socket has; 0 if there is none.
  std::uint16_t free_port();

  /// Set whenever a socket's readiness may have changed. The front end clears it.
  bool changed = false;

  // The sockets that are bound or connected, oldest first.
  std::vector<std::shared_ptr<Stream>> streams;
  std::vector<std::shared_ptr<Mailbox>> mailboxes;

 private:
  Network* network_;
  std::uint32_t host_;
  bool powered_ = true;
  std::uint32_t boots_ = 0;
  std::uint16_t last_port_ = 0;
};

class Network {
 public:
  Network(std::uint32_t hosts, Conditions& conditions);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network() = default;

  [[nodiscard]] std::uint32_t hosts() const { return static_cast<std::uint32_t>(stacks_.size()); }
  [[nodiscard]] Stack& stack(std::uint32_t host) { return stacks_[host]; }
  [[nodiscard]] Conditions& conditions() const { return *conditions_; }
  /// Whether a packet gets from one host to the other now.
  [[nodiscard]] bool carries(const Stack& from, const Stack& to) const;

  [[nodiscard]] Nanoseconds now() const { return now_; }
  [[nodiscard]] Nanoseconds next_event() const;
  /// Lets time pass, and does all that falls due.
  void advance_to(Nanoseconds time);
  /// Events of the same time keep the order in which they were scheduled.
  void schedule(Nanoseconds time, std::function<void()> event);

  std::uint64_t new_id() { return ++last_id_; }

 private:
  Conditions* conditions_;
  std::deque<Stack> stacks_;
  std::multimap<Nanoseconds, std::function<void()>> events_;
  Nanoseconds now_ = 0;
  std::uint64_t last_id_ = 0;
};

/// Whether two sockets that are bound to these could get the same traffic.
bool overlap(const Endpoint& left, const Endpoint& right);

}  // namespace simcheck::detail::net
