#include <fmt/format.h>

#include <simcheck/core/kernel/run/event_formatter.hpp>
#include <simcheck/core/kernel/text/text.hpp>

namespace simcheck::detail::run {

namespace {

/// Marks and log lines already say when these begin and end.
bool is_told_by_marks(SpanStyle style) {
  return style == SpanStyle::hold || style == SpanStyle::down || style == SpanStyle::paused ||
         style == SpanStyle::cut_off || style == SpanStyle::connection;
}

}  // namespace

std::string choices_text(const RecordedStep& step) {
  std::string text;
  for (const Choice& choice : step.choices) {
    text += fmt::format(" {}={}", text::spell(choice.label.text()), choice.text());
  }
  return text;
}

std::string headline(const RecordedStep& step) { return step.action.text() + choices_text(step); }

std::string EventFormatter::format(const model::TraceEvent& event, const Action& action) {
  using enum model::TraceEvent::Kind;
  const bool elsewhere = !event.actor.empty() && event.actor != action.actor;
  const std::string who = elsewhere ? event.actor.text() + ": " : "";
  switch (event.kind) {
    case log:
    case output:
      return who + event.text;
    case mark:
      if (!elsewhere && event.text.empty() && event.detail == action.verb) return {};
      return who + event.detail.text() + (event.text.empty() ? "" : " ") + event.text +
             (event.about ? fmt::format(" (step {})", *event.about) : "");
    case send:
      messages_[event.id] = event.text;
      return fmt::format("{}-> {} {}", who, event.detail.text(), event.text);
    case receive:
      return "<- " + (event.text.empty() ? messages_[event.id] : event.text);
    case lose:
      return fmt::format("lost {} ({})", messages_[event.id], event.text);
    case begin:
      if (is_told_by_marks(event.style)) return {};
      spans_[event.id] = who + event.text;
      return fmt::format("{}{} begins", who, event.text);
    case end: {
      const auto span = spans_.extract(event.id);
      if (span.empty()) return {};
      return fmt::format("{} ends{}{}", span.mapped(), event.text.empty() ? "" : ": ", event.text);
    }
    case idle:
      break;
  }
  return {};
}

}  // namespace simcheck::detail::run
