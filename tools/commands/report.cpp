#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/registry/registry.hpp>
#include <simcheck/tools/commands/report.hpp>

namespace simcheck::detail::commands {

void Output::declare(Arguments& arguments) {
  arguments.flag("--json", json, "Print JSON alone");
  arguments.flag("--no-trace", no_trace, "Leave out the trace of steps");
}

void HangTime::declare(Arguments& arguments) {
  arguments.seconds("--hang-time", seconds, "A step that takes longer hangs; by default 10");
}

std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

void print_json(const Json& json) { print(json_line(json)); }

Json json_of(const verdict::Finding& finding, const Output& output) {
  const model::Failure& failure = finding.failure();
  Json json;
  json["property"] = failure.property;
  json["record"] = finding.path.empty() ? Json() : Json(finding.path);
  json["events"] = finding.events();
  json["original_events"] = finding.original_events;
  json["preemptions"] = finding.preemptions();
  json["message"] = failure.message;
  if (!failure.site.empty()) json["site"] = failure.site;
  if (finding.record.known) json["known"] = *finding.record.known;
  if (finding.run) json["run"] = *finding.run;
  json["from_corpus"] = finding.from_corpus;
  json["nondeterministic"] = finding.nondeterministic;
  json["minimal"] = finding.minimal && !finding.from_corpus;
  json["seconds_to_find"] = finding.seconds_to_find;
  json["seconds_to_shrink"] = finding.seconds_to_shrink;
  if (!finding.nondeterministic) json["record_text"] = registry::record_text(finding.record);
  if (!output.no_trace) json["trace"] = finding.trace;
  return json;
}

Json json_of(const std::vector<verdict::Finding>& findings, const Output& output) {
  Json json = Json::array();
  for (const verdict::Finding& finding : findings) json.push_back(json_of(finding, output));
  return json;
}

Json json_of(const model::Counts& counts) {
  Json json = Json::object();
  for (const auto& [name, count] : counts) json[name.text()] = count;
  return json;
}

Json json_of(const Value& value) {
  if (value.kind == Value::Kind::nil) return {};
  if (value.kind == Value::Kind::atom) {
    // An atom has no type, so one that is spelt as JSON would spell a number or a truth is one.
    const Json scalar = Json::parse(value.text, nullptr, false);
    const bool plain = (scalar.is_number() || scalar.is_boolean()) && scalar.dump() == value.text;
    return plain ? scalar : Json(value.text);
  }
  Json json = value.kind == Value::Kind::list ? Json::array() : Json::object();
  for (const Value& item : value.items) {
    (json.is_array() ? json.emplace_back() : json[item.key]) = json_of(item);
  }
  return value.text.empty() ? json : Json{{value.text, json}};
}

Json json_of(const campaign::CampaignReport& report, const Output& output) {
  Json json;
  json["model"] = report.model;
  json["verdict"] = verdict::name_of(report.verdict);
  json["seed"] = report.seed;
  json["runs"] = report.runs;
  json["events"] = report.events;
  json["seconds"] = report.seconds;
  json["failures"] = json_of(report.findings, output);
  json["known"] = json_of(report.known, {.no_trace = true});
  json["records_replayed"] = report.records_replayed;
  json["audited_runs"] = report.audited_runs;
  json["cut_off_runs"] = report.cut_off_runs;
  json["known_runs"] = report.known_runs;
  json["continued_runs"] = report.continued_runs;
  json["faults"] = json_of(report.tally.faults);
  json["sometimes"] = json_of(report.tally.properties_of(PropertyKind::sometimes));
  json["counters"] = json_of(report.tally.counters);
  add_assessment(json, report);
  return json;
}

void add_assessment(Json& json, const verdict::Assessment& assessment) {
  json["doubts"] = assessment.doubts;
  json["warnings"] = assessment.warnings;
  json["assumptions"] = assessment.assumptions;
}

JunitFile::Test test_of(std::string suite, const campaign::CampaignReport& report,
                        const Output& output) {
  std::vector<std::string> reasons = report.doubts;
  for (const verdict::Finding& finding : report.findings)
    reasons.push_back(finding.failure().property);
  return {std::move(suite),
          report.model,
          report.verdict,
          report.seconds,
          fmt::to_string(fmt::join(reasons, "; ")),
          campaign::describe(report, output.wording())};
}

Exit exit_of(verdict::Verdict verdict) {
  if (verdict == verdict::Verdict::passed) return Exit::passed;
  return verdict == verdict::Verdict::failed ? Exit::failed : Exit::inconclusive;
}

Exit worse(Exit one, Exit other) {
  for (const Exit exit : {Exit::failed, Exit::bad_input, Exit::inconclusive}) {
    if (one == exit || other == exit) return exit;
  }
  return Exit::passed;
}

void require_new_file(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::exists(std::filesystem::symlink_status(path, ignored))) {
    throw InputError("already exists, and simcheck replaces no file").in_file(path);
  }
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  if (!folder.empty() && !std::filesystem::is_directory(folder, ignored)) {
    throw InputError("cannot create: there is no such folder").in_file(path);
  }
}

ProgressLine::ProgressLine() : on_terminal_(::isatty(STDERR_FILENO) != 0) {}

void ProgressLine::show(const std::string& text) {
  constexpr double refresh_seconds = 0.1;
  constexpr std::size_t width = 79;  // A line that wraps cannot be rewritten.
  const auto stem = [](std::string_view line) {
    return line.substr(0, line.find_first_of("0123456789"));
  };
  if (!on_terminal_ || (stem(text) == stem(shown_) && since_shown_.seconds() < refresh_seconds)) {
    return;
  }
  fmt::print(stderr, "\r{}\x1b[K", text::printable(text.substr(0, width)));
  shown_ = text;
  since_shown_ = {};
}

void ProgressLine::clear() {
  if (!shown_.empty()) std::fputs("\r\x1b[K", stderr);
  shown_.clear();
}

std::function<void(const std::string&)> ProgressLine::callback() {
  if (!on_terminal_) return {};
  return [this](const std::string& text) { show(text); };
}

}  // namespace simcheck::detail::commands
