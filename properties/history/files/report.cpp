#include <fmt/format.h>

#include <algorithm>

#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/history/files/report.hpp>

namespace simcheck::detail::history::files {
namespace {

constexpr std::size_t most_listed = 12;

/// Appends make the end of a long value as telling as its start.
std::string abridged(const std::string& text) {
  constexpr std::size_t kept = 48;
  if (text.size() <= 3 * kept) return text::printable(text);
  const auto boundary = [&text](std::size_t at) {
    while (at < text.size() && (static_cast<unsigned char>(text[at]) & 0xc0U) == 0x80U) ++at;
    return at;
  };
  return text::printable(text.substr(0, boundary(kept)) + "..." +
                         text.substr(boundary(text.size() - kept)));
}

std::string entry_line(const Entry& entry) {
  const std::string argument = entry.argument.spelling();
  const std::string result = entry.result.spelling();
  const bool has_argument = entry.argument.kind != Datum::Kind::nil;
  std::string outcome = entry.ending == Entry::Ending::done ? abridged(result) : "unknown";
  const bool only_echoes = has_argument && (result == argument || result == "nil");
  if (entry.ending == Entry::Ending::done && only_echoes) outcome = "ok";
  const std::string lines = entry.ending_line > entry.line
                                ? fmt::format("{}-{}", entry.line, entry.ending_line)
                                : std::to_string(entry.line);
  return fmt::format("  {:>11}  process {}  {}{} -> {}\n", lines, abridged(entry.process),
                     entry.function, has_argument ? " " + abridged(argument) : "", outcome);
}

std::string last_of(const HistoryReport& report, std::span<const OperationId> operations) {
  const auto shown = operations.last(std::min(operations.size(), most_listed));
  std::string text;
  if (shown.size() < operations.size()) {
    text = fmt::format("  {:>11}  {} more\n", "...", operations.size() - shown.size());
  }
  for (const OperationId id : shown) text += entry_line(report.file.entries[id]);
  return text;
}

std::string failure_text(const HistoryReport& report, const Entry& culprit) {
  const Linearization& found = report.linearization;
  std::string text = fmt::format("\nThe longest linearizable prefix{}{}, with lines of the file:\n",
                                 found.culprit_is_exact ? "" : " that was found",
                                 culprit.key ? " on key " + abridged(*culprit.key) : "");
  text += found.order.empty() ? "  (empty)\n" : last_of(report, found.order);
  text += found.culprit_is_exact ? "Cannot be placed:\n"
                                 : "The budget ran out; this or a later one cannot be placed:\n";
  text += entry_line(culprit);
  if (!report.expected.empty()) {
    text += fmt::format("After that prefix it would return {}.\n", abridged(report.expected));
  }
  if (const std::vector<OperationId> others = report.concurrent(); !others.empty()) {
    text += "Under way at the time, and not in the prefix:\n" + last_of(report, others);
  }
  return text;
}

}  // namespace

std::vector<OperationId> HistoryReport::concurrent() const {
  if (!linearization.culprit) return {};
  const OperationId culprit = *linearization.culprit;
  std::vector<bool> excluded(file.entries.size());
  for (const OperationId id : linearization.order) excluded[id] = true;
  excluded[culprit] = true;

  std::vector<bool> open(file.entries.size());
  for (const std::uint32_t id : file.events) {
    if (id == culprit && open[id]) break;
    open[id].flip();
  }
  std::vector<OperationId> others;
  for (OperationId id = 0; id < file.entries.size(); ++id) {
    const Entry& entry = file.entries[id];
    if (open[id] && !excluded[id] && entry.ending != Entry::Ending::refused &&
        entry.key == file.entries[culprit].key) {
      others.push_back(id);
    }
  }
  return others;
}

std::size_t HistoryReport::count(Entry::Ending ending) const {
  return static_cast<std::size_t>(std::ranges::count(file.entries, ending, &Entry::ending));
}

std::string report_text(const HistoryReport& report) {
  const Linearization& found = report.linearization;
  std::string text = fmt::format(
      "operations: {} done, {} refused, {} unknown\n", report.count(Entry::Ending::done),
      report.count(Entry::Ending::refused), report.count(Entry::Ending::unknown));
  if (report.file.skipped_lines > 0) {
    text += fmt::format("other lines of the log, skipped: {}\n", report.file.skipped_lines);
  }
  if (found.culprit) text += failure_text(report, report.file.entries[*found.culprit]);
  for (const std::string& hint : report.hints) text += text::printable(hint) + '\n';
  return text;
}

}  // namespace simcheck::detail::history::files
