#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/core/kernel/base/word.hpp>

namespace simcheck {
/// How the viewer draws a span. The last three cover the actor's whole line.
enum class SpanStyle : std::uint8_t { work, wait, hold, connection, down, paused, cut_off };

namespace detail::model {

struct TraceEvent {
  enum class Kind : std::uint8_t { log, output, mark, send, receive, lose, begin, end, idle };

  Kind kind = Kind::log;
  std::string text = {};
  Word actor = {};       // Empty for the step's own actor.
  Word detail = {};      // A message's receiver, or the kind of a mark.
  std::uint64_t id = 0;  // Joins the two ends of a message, or of a span.
  SpanStyle style = SpanStyle::work;
  std::optional<std::uint32_t> about = {};  // The earlier step that a mark belongs to.
};

}  // namespace detail::model

/// Takes what a step did, for people to read. It exists only while someone is looking.
class Trace {
 public:
  void log(std::string text) { add({Kind::log, std::move(text)}); }

  /// A line that an actor itself printed.
  void print(Word actor, std::string line) { add({Kind::output, std::move(line), actor}); }

  /// Says that this step only let time pass. The viewer folds a row of such steps.
  void idle() { add({Kind::idle}); }

  /// Something that happened to an actor. docs/reference/viewer.md lists the kinds that have a
  /// symbol.
  void mark(Word actor, Word kind, std::string text = {}) {
    add({Kind::mark, std::move(text), actor, kind});
  }

  /// The same for what is only now known of an earlier step, such as that its write was lost.
  void mark_at(std::uint32_t step, Word actor, Word kind, std::string text = {}) {
    add({.kind = Kind::mark,
         .text = std::move(text),
         .actor = actor,
         .detail = kind,
         .about = step});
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
  void begin(std::uint64_t id, Word actor, std::string text, SpanStyle style = SpanStyle::work) {
    add({Kind::begin, std::move(text), actor, {}, id, style});
  }
  void end(std::uint64_t id, std::string text = {}) {
    add({Kind::end, std::move(text), {}, {}, id});
  }

  /// Whether the reader asked to see inside steps that stand for a great deal, such as a wait.
  [[nodiscard]] bool unfolded() const { return unfolded_; }
  void unfold() { unfolded_ = true; }

  void add(const detail::model::TraceEvent& event) {
    const detail::base::HarnessScope scope;
    events_.push_back(event);  // A copy, since the caller's memory may not outlast the run.
  }
  std::vector<detail::model::TraceEvent> take_events() { return std::exchange(events_, {}); }

 private:
  using Kind = detail::model::TraceEvent::Kind;

  std::vector<detail::model::TraceEvent> events_;
  bool unfolded_ = false;
};

}  // namespace simcheck
