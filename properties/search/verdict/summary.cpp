#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>

#include <simcheck/core/codec/formats.hpp>
#include <simcheck/properties/search/registry/registry.hpp>
#include <simcheck/properties/search/verdict/summary.hpp>

namespace simcheck::detail::verdict {
namespace {

std::string indented(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    result += fmt::format("{}{}\n", line.empty() ? "" : "  ", text::printable(line));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return result;
}

std::string provenance(const Finding& finding) {
  if (finding.nondeterministic) {
    return "Nondeterministic: it did not fail like this when it ran again, so it is neither shrunk "
           "nor saved.\nThe usual causes are a global or static variable, a real clock, a value "
           "drawn as the program starts, uninitialised memory and order by address.";
  }
  std::string text = counted(finding.events(), "step");
  if (finding.preemptions() > 0) text += " with " + counted(finding.preemptions(), "preemption");
  if (finding.from_corpus) return text + ", from a record:";
  if (finding.original_events > finding.events()) {
    text += fmt::format(", shrunk from {}", finding.original_events);
  }
  return text + (finding.minimal ? ":" : "; shrinking did not finish:");
}

/// A long calm tail is left out, since a replay of the rest fails in the same way.
std::string text_for_log(const Finding& finding) {
  constexpr std::size_t longest_tail_shown = 10;
  if (finding.calm_tail <= longest_tail_shown) return registry::record_text(finding.record);
  run::Record head = finding.record;
  head.steps.resize(head.steps.size() - finding.calm_tail);
  head.digest.reset();
  return registry::record_text(head);
}

std::string replay_line(const Finding& finding, const Wording& wording) {
  const std::string path = finding.path.starts_with('-') ? "./" + finding.path : finding.path;
  return fmt::format(
      "Record: {}\nReplay: {} {}\n", text::printable(path), shell_word(program_invocation_name),
      wording.replay_arguments ? wording.replay_arguments(finding) : "replay " + shell_word(path));
}

}  // namespace

std::string describe(const model::Failure& failure) {
  return fmt::format("FAILED {}{}\n{}", text::printable(failure.property),
                     failure.site.empty() ? "" : ": " + text::printable(failure.site),
                     indented(failure.message));
}

std::string describe(const Finding& finding, const Wording& wording) {
  std::string text = fmt::format("{}: {}\n{}\n", text::printable(finding.record.setup.model),
                                 describe(finding.failure()), provenance(finding));
  if (wording.with_trace) text += finding.trace;
  // With the record in the log, a finding outlives a CI machine that is thrown away.
  if (!finding.nondeterministic) text += '\n' + indented(text_for_log(finding)) + '\n';
  if (finding.forked_only)
    text += "A new process of the program could not be made to confirm it.\n";
  if (!finding.path.empty()) text += replay_line(finding, wording);
  return text;
}

std::string describe(const Coverage& coverage, const Assessment& assessment) {
  const model::Tally& tally = coverage.tally;
  std::string text = summary_line("faults", describe(tally.faults));
  text += summary_line("reached", describe(tally.properties_of(PropertyKind::sometimes)));
  text += summary_line("counters", describe(tally.counters));
  std::vector<std::string> maxima;
  for (const auto& [name, value] : tally.maxima)
    maxima.push_back(fmt::format("{} {}", name.text(), value));
  std::ranges::sort(maxima);
  text += summary_line("maxima", fmt::to_string(fmt::join(maxima, ", ")));
  text += summary_line("rejected by", describe(tally.rejected));
  if (coverage.cut_off > 0) {
    text += summary_line("cut off at max_steps", counted(coverage.cut_off, coverage.unit));
  }
  if (coverage.ended_by_known > 0) {
    text +=
        summary_line("ended by a known failure", counted(coverage.ended_by_known, coverage.unit));
  }
  for (const std::string& line : assessment.assumptions) text += summary_line("assumed", line);
  for (const std::string& line : assessment.warnings) text += summary_line("warning", line);
  for (const std::string& line : assessment.doubts) text += summary_line("inconclusive", line);
  return text;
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
  const bool escaped = text::printable(text) != text;
  std::string quoted;
  for (const char byte : text) {
    if (escaped && (byte == '\'' || byte == '\\')) quoted += '\\';
    quoted += !escaped && byte == '\'' ? R"('\'')" : std::string(1, byte);
  }
  return fmt::format("{}'{}'", escaped ? "$" : "", text::printable(quoted));
}

std::string summary_line(std::string_view label, std::string_view text) {
  return text.empty() ? "" : fmt::format("  {}: {}\n", label, text::printable(text));
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace simcheck::detail::verdict
