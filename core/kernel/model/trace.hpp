#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/base/word.hpp>

namespace simcheck {
namespace detail::model {

struct TraceEvent {
  enum class Kind : std::uint8_t { log, output, mark, send, receive, lose, begin, end };

  Kind kind = Kind::log;
  std::string text;
  Word actor = {};       // Empty for the step's own actor.
  Word detail = {};      // A message's receiver, or the kind of a mark.
  std::uint64_t id = 0;  // Joins the two ends of a message, or of a span.
};

}  // namespace detail::model

/// Takes what a step did, for people to read. It exists only while someone is looking.
class Trace {
 public:
  void log(std::string text) { add({Kind::log, std::move(text)}); }

  /// Something that happened to an actor. The viewer has symbols for the kinds `timer`, `crash`,
  /// `restart`, `pause`, `resume`, `partition`, `heal` and `culprit`.
  void mark(Word actor, Word kind, std::string text = {}) {
    add({Kind::mark, std::move(text), actor, kind});
  }

  /// A message is sent, and later received or lost under the same id.
  void send(std::uint64_t id, Word from, Word to, std::string text) {
    add({Kind::send, std::move(text), from, to, id});
  }
  void receive(std::uint64_t id, std::string text = {}) {
    add({Kind::receive, std::move(text), {}, {}, id});
  }
  void lose(std::uint64_t id, std::string why) { add({Kind::lose, std::move(why), {}, {}, id}); }

  /// A span, such as a job in service or a client's operation. Its ids are apart from messages'.
  void begin(std::uint64_t id, Word actor, std::string text) {
    add({Kind::begin, std::move(text), actor, {}, id});
  }
  void end(std::uint64_t id, std::string text = {}) {
    add({Kind::end, std::move(text), {}, {}, id});
  }

  void add(detail::model::TraceEvent event) { events_.push_back(std::move(event)); }
  std::vector<detail::model::TraceEvent> take_events() { return std::exchange(events_, {}); }

 private:
  using Kind = detail::model::TraceEvent::Kind;

  std::vector<detail::model::TraceEvent> events_;
};

}  // namespace simcheck
