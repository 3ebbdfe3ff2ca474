#include <fmt/format.h>

#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/search/campaign/summary.hpp>

namespace simcheck::detail::campaign {
namespace {

using verdict::counted;
using verdict::summary_line;

std::string headline(const CampaignReport& report) {
  const std::string work =
      report.guided ? counted(report.runs, "guided run")
                    : counted(report.runs, "run") + " and " + counted(report.events, "event");
  const std::string runs =
      report.runs_to_repeat ? fmt::format(" --runs {}", *report.runs_to_repeat) : "";
  return fmt::format("{}: {} after {} in {:.2f} s, with --seed {}{}\n",
                     text::printable(report.model), name_of(report.verdict), work, report.seconds,
                     report.seed, runs);
}

}  // namespace

std::string describe(const CampaignReport& report, const verdict::Wording& wording) {
  std::string text;
  for (const verdict::Finding& finding : report.findings) {
    text += verdict::describe(finding, wording) + '\n';
  }
  text += headline(report);
  if (report.records_replayed > 0) {
    text += summary_line("records replayed", std::to_string(report.records_replayed));
  }
  if (report.runs > 0 && !report.guided) {
    text += summary_line("audited at every event", counted(report.audited_runs, "run"));
  }
  if (report.continued_runs > 0) {
    text += summary_line("went on from an earlier run",
                         fmt::format("{}, of which {} stopped soon after",
                                     counted(report.continued_runs, "run"), report.stopped_runs));
  }
  for (const verdict::Finding& known : report.known) {
    text += summary_line("known", fmt::format("{} ({})", known.path, known.record.known.value()));
  }
  return text + verdict::describe(report.coverage(), report);
}

}  // namespace simcheck::detail::campaign
