#include <fmt/format.h>

#include <utility>

#include <simcheck/core/systems/programs/os/journal.hpp>

namespace simcheck::detail::os {
namespace {

/// Keeps the spans of connections apart from those that clients and faults open.
std::uint64_t span_of(const net::Traffic& traffic) {
  return base::combine(Word("connection").key(), traffic.connection);
}

std::string describe_route(const net::Traffic& traffic) {
  return fmt::format("{}:{}", Word(NodeId{traffic.to}).text(), traffic.port);
}

std::string describe_connection(const net::Traffic& traffic) {
  return fmt::format("connection {} to {}", traffic.connection, describe_route(traffic));
}

std::string describe_end(const net::Traffic& traffic) {
  using enum net::Traffic::Kind;
  const char* const how = traffic.kind == closed  ? "closed"
                          : traffic.kind == reset ? "reset"
                                                  : "timed out";
  return fmt::format("{} at {}", how, Word(NodeId{traffic.from}).text());
}

}  // namespace

std::string quote_bytes(std::string_view bytes) {
  constexpr std::size_t longest = 200;
  constexpr std::string_view special = "\r\n\t\"\\";
  std::string text = "\"";
  for (const char byte : bytes.substr(0, longest)) {
    if (const std::size_t which = special.find(byte); which != std::string_view::npos) {
      text += {'\\', "rnt\"\\"[which]};
    } else if (byte >= ' ' && byte <= '~') {
      text += byte;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  return text + (bytes.size() > longest ? fmt::format("\"... ({} bytes)", bytes.size()) : "\"");
}

void Journal::begin_step(Step& step) {
  step_ = &step;
  digest_ = 0;
  if (Trace* trace = step.trace()) events_ = trace->take_events();
}

void Journal::end_step() {
  step_->quiet_output("programs", digest_);
  claim_events({});
  for (const model::TraceEvent& event : std::exchange(events_, {})) step_->trace()->add(event);
  step_ = nullptr;
}

void Journal::add_to_digest(std::uint64_t source, std::string_view bytes) {
  digest_ =
      base::combine(base::combine(digest_ + source, static_cast<std::uint64_t>(network_->now())),
                    base::hash_bytes(bytes));
}

void Journal::claim_events(Word actor) {
  using enum model::TraceEvent::Kind;
  Trace* const trace = step_->trace();
  if (trace == nullptr) return;
  for (model::TraceEvent& event : trace->take_events()) {
    if (event.kind == mark && event.detail == Word("io") && !trace->unfolded()) continue;
    if (event.actor.empty()) event.actor = actor;
    const bool is_dated = event.kind == log || event.kind == output || event.kind == send ||
                          (event.kind == mark && event.detail.text().starts_with("io"));
    if (is_dated) event.text.insert(0, fmt::format("[t={}] ", network_->now() / net::millisecond));
    events_.push_back(std::move(event));
  }
}

void Journal::print(NodeId node, std::string_view line) {
  constexpr std::size_t lines_of_a_tail = 8;
  add_to_digest(node.index, line);
  std::deque<std::string>& tail = tails_[node.index];
  if (tail.size() == lines_of_a_tail) tail.pop_front();
  tail.emplace_back(line);
  if (Trace* trace = step_->trace()) trace->print(node, std::string(line));
  claim_events(node);
}

void Journal::note(NodeId node, const std::string& text) {
  step_->log("{}", text);
  claim_events(node);
}

std::string Journal::tail_of(NodeId node) const {
  std::string text;
  for (const std::string& line : tails_[node.index]) text += "\n  " + line;
  return text;
}

void Journal::observe(const net::Traffic& traffic) {
  add_to_digest(base::combine(traffic.connection, static_cast<std::uint64_t>(traffic.kind)),
                traffic.kind == net::Traffic::Kind::sent ? traffic.bytes : "");
  Trace* const trace = step_->trace();
  if (trace == nullptr) return;
  if (trace->unfolded()) trace_traffic(*trace, traffic);
  trace_connection(*trace, traffic);
  claim_events(NodeId{traffic.kind == net::Traffic::Kind::arrived ? traffic.to : traffic.from});
}

void Journal::trace_traffic(Trace& trace, const net::Traffic& traffic) {
  using enum net::Traffic::Kind;
  const NodeId from{traffic.from};
  switch (traffic.kind) {
    case connected:
      trace.log(describe_connection(traffic) + " begins");
      return;
    case sent:
      trace.send(traffic.message, from, NodeId{traffic.to},
                 (traffic.connection != 0 ? fmt::format("#{} ", traffic.connection)
                                          : fmt::format("udp:{} ", traffic.port)) +
                     quote_bytes(traffic.bytes));
      return;
    case arrived:
      trace.receive(traffic.message);
      return;
    case lost:
      trace.lose(traffic.message, traffic.connection != 0 ? "the connection is gone" : "dropped");
      return;
    case refused:
      trace.log(fmt::format("a connection to {} is refused", describe_route(traffic)));
      return;
    case closed:
    case reset:
    case timeout:
      break;
  }
  if (open_connections_.contains(traffic.connection)) {
    trace.log(fmt::format("connection {} ends: {}", traffic.connection, describe_end(traffic)));
  } else if (traffic.kind == timeout) {
    trace.log(fmt::format("a connection to {} has timed out", describe_route(traffic)));
  }
}

void Journal::trace_connection(Trace& trace, const net::Traffic& traffic) {
  using enum net::Traffic::Kind;
  if (traffic.kind == connected) {
    open_connections_.insert(traffic.connection);
    trace.begin(span_of(traffic), NodeId{traffic.from}, describe_connection(traffic),
                SpanStyle::connection);
  }
  const bool ends = traffic.kind == closed || traffic.kind == reset || traffic.kind == timeout;
  if (ends && open_connections_.erase(traffic.connection) != 0) {
    trace.end(span_of(traffic), describe_end(traffic));
  }
}

}  // namespace simcheck::detail::os
