#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>

#include <simcheck/core/codec/formats.hpp>
#include <simcheck/properties/search/summary.hpp>

namespace simcheck::detail::search {
namespace {

std::string indented(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    result += fmt::format("{}{}\n", line.empty() ? "" : "  ", fields::printable(line));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return result;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string provenance(const Finding& finding) {
  if (finding.nondeterministic) {
    return "Nondeterministic: it did not fail like this when it ran again, so it is neither shrunk "
           "nor saved.\nThe usual causes are a global or static variable, a real clock, "
           "uninitialised memory and order by address.";
  }
  std::string text = counted(finding.events(), "step");
  if (finding.preemptions() > 0) text += " with " + counted(finding.preemptions(), "preemption");
  if (finding.from_corpus) return text + ", from a record:";
  if (finding.original_events > finding.events()) {
    text += fmt::format(", shrunk from {}", finding.original_events);
  }
  return text + (finding.minimal ? ":" : "; shrinking did not finish:");
}

std::string replay_line(const Finding& finding, const Wording& wording) {
  const std::string path = finding.path.starts_with('-') ? "./" + finding.path : finding.path;
  return fmt::format(
      "Record: {}\nReplay: {} {}\n", fields::printable(path), shell_word(program_invocation_name),
      wording.replay_arguments ? wording.replay_arguments(finding) : "replay " + shell_word(path));
}

std::string coverage(const CampaignReport& report) {
  std::string text;
  const auto add_line = [&text](std::string_view label, const std::string& line) {
    if (!line.empty()) text += fmt::format("  {}: {}\n", label, fields::printable(line));
  };
  if (report.records_replayed > 0)
    add_line("records replayed", std::to_string(report.records_replayed));
  if (report.runs > 0 && !report.guided) {
    add_line("audited at every event", counted(report.audited_runs, "run"));
    add_line("faults", describe(report.tally.faults));
    add_line("reached", describe(report.tally.properties_of(PropertyKind::sometimes)));
    add_line("counters", describe(report.tally.counters));
  }
  if (report.cut_off_runs > 0)
    add_line("cut off at max_steps", counted(report.cut_off_runs, "run"));
  for (const Finding& known : report.known) {
    add_line("known", fmt::format("{} ({})", known.path, known.record.known.value_or("")));
  }
  for (const std::string& warning : report.warnings) add_line("warning", warning);
  for (const std::string& doubt : report.doubts) add_line("inconclusive", doubt);
  return text;
}

}  // namespace

std::string describe(const model::Failure& failure) {
  return fmt::format("FAILED {}{}\n{}", fields::printable(failure.property),
                     failure.site.empty() ? "" : ": " + fields::printable(failure.site),
                     indented(failure.message));
}

std::string describe(const Finding& finding, const Wording& wording) {
  std::string text = fmt::format("{}: {}\n{}\n", fields::printable(finding.record.setup.model),
                                 describe(finding.failure()), provenance(finding));
  if (wording.with_trace) text += finding.trace;
  // With the record in the log, a finding outlives a CI machine that is thrown away.
  if (!finding.nondeterministic)
    text += '\n' + indented(codec::write_record(finding.record)) + '\n';
  if (!finding.path.empty()) text += replay_line(finding, wording);
  return text;
}

std::string describe(const CampaignReport& report, const Wording& wording) {
  std::string text;
  for (const Finding& finding : report.findings) text += describe(finding, wording) + '\n';
  const std::string work =
      report.guided ? counted(report.runs, "guided run")
                    : counted(report.runs, "run") + " and " + counted(report.events, "event");
  return text + fmt::format("{}: {} after {} in {:.2f} s, with --seed {}\n{}",
                            fields::printable(report.model), name_of(report.verdict), work,
                            report.seconds, report.seed, coverage(report));
}

std::string describe(const model::Counts& counts) {
  std::vector<std::string> items;
  for (const auto& [name, count] : counts)
    items.push_back(fmt::format("{} {}", name.text(), count));
  std::ranges::sort(items);
  return fmt::to_string(fmt::join(items, ", "));
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./+:,";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(text);
  }
  // Only $'...' can spell a control character without printing it.
  const bool escaped = fields::printable(text) != text;
  std::string quoted;
  for (const char byte : text) {
    if (escaped && (byte == '\'' || byte == '\\')) quoted += '\\';
    quoted += !escaped && byte == '\'' ? R"('\'')" : std::string(1, byte);
  }
  return fmt::format("{}'{}'", escaped ? "$" : "", fields::printable(quoted));
}

std::string_view name_of(Verdict verdict) {
  return fields::enumerator_names<Verdict>().at(static_cast<std::size_t>(verdict));
}

}  // namespace simcheck::detail::search
