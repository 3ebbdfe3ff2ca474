#include <fmt/format.h>

#include <algorithm>

#include <simcheck/core/kernel/run/event_formatter.hpp>
#include <simcheck/core/kernel/run/trace_recorder.hpp>

namespace simcheck::detail::run {

RunOptions TraceRecorder::options() {
  return {.listing = true, .tally = &tally_, .trace = &trace_, .watchers = {this}};
}

const std::vector<StepTrace>& TraceRecorder::step_traces() {
  for (model::TraceEvent& event : trace_.take_events()) {
    if (!step_traces_.empty()) step_traces_.back().events.push_back(std::move(event));
  }
  return step_traces_;
}

void TraceRecorder::after_step(Run& run) {
  StepTrace& step_trace = step_traces_.emplace_back();
  step_trace.events = trace_.take_events();
  if (!with_states_ || run.instance() == nullptr) return;
  Value state = run.instance()->view();
  if (step_traces_.size() == 1) {
    first_state_ = state;
  } else {
    step_trace.changes = text::changes_between(last_state_, state);
  }
  last_state_ = std::move(state);
}

std::string trace_text(const Record& record, const std::vector<StepTrace>& step_traces,
                       const std::vector<Fold>& folds) {
  const std::size_t number_width = fmt::formatted_size("{}", record.steps.size());
  std::size_t time_width = 0;
  for (const RecordedStep& step : record.steps) {
    if (step.time) time_width = std::max(time_width, fmt::formatted_size("t={}  ", *step.time));
  }
  const std::string margin(number_width + time_width + 8, ' ');

  std::string text;
  EventFormatter formatter;
  const auto append_step_trace = [&](std::size_t number, const Action& action) {
    if (number >= step_traces.size()) return;
    for (const model::TraceEvent& event : step_traces[number].events) {
      const std::string line = formatter.format(event, action);
      if (!line.empty()) text += margin + text::printable(line) + '\n';
    }
    for (const text::Change& change : step_traces[number].changes) {
      text += fmt::format("{}~ {}: {} => {}\n", margin, change.path.empty() ? "state" : change.path,
                          change.before.empty() ? "(none)" : change.before,
                          change.after.empty() ? "(none)" : change.after);
    }
  };

  append_step_trace(0, Action());
  if (!text.empty() || record.start) {
    const std::string choices = record.start ? choices_text(*record.start) : "";
    text.insert(0, fmt::format("{}start{}\n", margin.substr(4), choices));
  }
  auto fold = folds.begin();
  for (std::size_t number = 1; number <= record.steps.size(); ++number) {
    const RecordedStep& step = record.steps[number - 1];
    if (number - 1 == record.loop) text += "  loop for ever:\n";
    const std::size_t shown = text.size();
    text +=
        fmt::format("  {:>{}}  {:<{}}{}\n", number, number_width,
                    step.time ? fmt::format("t={}", *step.time) : "", time_width, headline(step));
    // The formatter hears folded steps too, since a later step may receive what they sent.
    append_step_trace(number, step.action);
    if (fold == folds.end() || number < fold->first) continue;
    text.resize(shown);
    if (number < fold->last) continue;
    text += fmt::format("  {:>{}}-{}  {}\n", fold->first, number_width, fold->last, fold->text);
    ++fold;
  }
  return text;
}

}  // namespace simcheck::detail::run
