#include <fmt/format.h>

#include <simcheck/tools/commands/run_report.hpp>

namespace simcheck::detail::commands {
namespace {

Json event_json(const model::TraceEvent& event) {
  Json json;
  json["kind"] =
      fields::enumerator_names<model::TraceEvent::Kind>().at(static_cast<std::size_t>(event.kind));
  if (!event.actor.empty()) json["actor"] = event.actor.text();
  if (!event.detail.empty()) json["detail"] = event.detail.text();
  if (!event.text.empty()) json["text"] = event.text;
  if (event.kind >= model::TraceEvent::Kind::send) json["id"] = event.id;
  return json;
}

void add_scene(Json& json, const run::StepTrace& step_trace) {
  for (const model::TraceEvent& event : step_trace.events)
    json["events"].push_back(event_json(event));
  for (const text::Change& change : step_trace.changes) {
    json["changes"].push_back(
        {{"path", change.path}, {"before", change.before}, {"after", change.after}});
  }
}

/// The start, then each step.
Json trace_json(const run::Record& record, const std::vector<run::StepTrace>& step_traces) {
  Json steps = Json::array();
  for (std::size_t number = 0; number <= record.steps.size(); ++number) {
    Json& json = steps.emplace_back(Json{{"step", number}});
    if (number > 0) {
      const run::RecordedStep& step = record.steps[number - 1];
      if (step.time) json["time"] = *step.time;
      json["action"] = step.action.text();
      json["actor"] = step.action.actor.text();
      json["fault"] = step.action.fault;
      for (const run::Choice& choice : step.choices) {
        json["choices"].push_back({{"label", choice.label.text()}, {"value", choice.value}});
      }
    }
    if (number < step_traces.size()) add_scene(json, step_traces[number]);
  }
  return steps;
}

}  // namespace

RunReport RunReport::of(const run::Outcome& outcome, run::TraceRecorder& recorder,
                        const model::Tally& tally, const Output& output) {
  const run::Record& record = outcome.record;
  RunReport report{record.setup.model,
                   {outcome.events, record.digest.value_or(0), record.failure, tally.counters},
                   tally.faults};
  if (!record.failure) report.doubts = verdict::doubts_in(tally);
  for (const auto& [warning, count] : tally.warnings) report.warnings.push_back(warning.text());
  if (output.no_trace) return report;
  if (output.json) {
    report.steps = trace_json(record, recorder.step_traces());
  } else {
    report.trace = run::trace_text(record, recorder.step_traces());
  }
  return report;
}

verdict::Verdict RunReport::verdict() const {
  if (summary.failure) return verdict::Verdict::failed;
  return doubts.empty() ? verdict::Verdict::passed : verdict::Verdict::inconclusive;
}

Json RunReport::json() const {
  Json json;
  json["model"] = model;
  json["verdict"] = verdict::name_of(verdict());
  json["events"] = summary.events;
  json["digest"] = fmt::format("{:016x}", summary.digest);
  json["seconds"] = seconds;
  json["failures"] = Json::array();
  if (summary.failure) {
    json["failures"].push_back({{"property", summary.failure->property},
                                {"events", summary.events},
                                {"message", summary.failure->message}});
  }
  json["faults"] = json_of(faults);
  json["counters"] = json_of(summary.counters);
  if (!doubts.empty()) json["doubts"] = doubts;
  if (!warnings.empty()) json["warnings"] = warnings;
  if (!steps.is_null()) json["trace"] = steps;
  return json;
}

std::string RunReport::text() const {
  std::string text = trace;
  text += fmt::format("{}{}: {} events, digest {:016x}\n", trace.empty() ? "" : "\n",
                      text::printable(model), summary.events, summary.digest);
  if (!faults.empty())
    text += fmt::format("  faults: {}\n", text::printable(verdict::describe(faults)));
  if (!summary.counters.empty()) {
    text += fmt::format("  counters: {}\n", text::printable(verdict::describe(summary.counters)));
  }
  for (const std::string& warning : warnings) text += verdict::summary_line("warning", warning);
  for (const std::string& doubt : doubts) text += verdict::summary_line("inconclusive", doubt);
  return summary.failure ? text + verdict::describe(*summary.failure) : text;
}

}  // namespace simcheck::detail::commands
