#include <fmt/format.h>

#include <simcheck/core/kernel/fields/text.hpp>
#include <simcheck/core/kernel/run/event_formatter.hpp>

namespace simcheck::detail::run {

std::string headline(const RecordedStep& step) {
  std::string text = step.action.text();
  for (const Choice& choice : step.choices) {
    text += fmt::format(" {}={}", fields::spell(choice.label.text()), choice.value);
  }
  return text;
}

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
      return who + event.detail.text() + (event.text.empty() ? "" : " ") + event.text;
    case send:
      messages_[event.id] = event.text;
      return fmt::format("{}-> {} {}", who, event.detail.text(), event.text);
    case receive:
      return "<- " + (event.text.empty() ? messages_[event.id] : event.text);
    case lose:
      return fmt::format("lost {} ({})", messages_[event.id], event.text);
    case begin:
      spans_[event.id] = who + event.text;
      return fmt::format("{}{} begins", who, event.text);
    case end:
      return fmt::format("{} ends{}{}", spans_[event.id], event.text.empty() ? "" : ": ",
                         event.text);
  }
  return {};
}

}  // namespace simcheck::detail::run
