#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/kernel/base/node_id.hpp>
#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/linux/net/network.hpp>

namespace simcheck::detail::os {

/// Takes what happens within a step for the run's digest and, if someone is looking, for the trace.
/// A step lasts a while, so each event there gets its own time. Every trace has the
/// connections as spans, for a page. Only one that is unfolded tells of them, of bytes and of disk
/// operations.
class Journal {
 public:
  explicit Journal(const net::Network& network) : network_(&network), tails_(network.hosts()) {}

  void begin_step(Step& step);
  void end_step();

  /// A line that a process has written to its standard output or error.
  void print(NodeId node, std::string_view line);
  /// A remark of ours.
  void note(NodeId node, const std::string& text);
  void observe(const net::Traffic& traffic);
  /// Dates all that others have put in the trace since the last call, and gives it to this node.
  void claim_events(Word actor);

  /// The last lines that a node has printed, each after a line break; empty if there are none.
  [[nodiscard]] std::string tail_of(NodeId node) const;

 private:
  void add_to_digest(std::uint64_t source, std::string_view bytes);
  void trace_connection(Trace& trace, const net::Traffic& traffic);
  void trace_traffic(Trace& trace, const net::Traffic& traffic);

  const net::Network* network_;
  Step* step_ = nullptr;
  std::uint64_t digest_ = 0;
  std::vector<model::TraceEvent> events_;
  std::vector<std::deque<std::string>> tails_;
  std::set<std::uint64_t> open_connections_;
};

/// Bytes as a string literal of C would spell them, and cut short if they are many.
std::string quote_bytes(std::string_view bytes);

}  // namespace simcheck::detail::os
