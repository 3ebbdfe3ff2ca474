#include <fmt/ranges.h>

#include <filesystem>
#include <map>
#include <tuple>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>
#include <simcheck/properties/search/corpus/regression.hpp>
#include <simcheck/properties/search/registry/registry.hpp>
#include <simcheck/tools/commands/report.hpp>

namespace simcheck::detail::commands {
namespace {

using corpus::RecordReport;
using corpus::RecordStatus;

/// What the three corpus commands share: they replay every record, then act on how each stands.
class CorpusCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("DIR", "", folder_, "The corpus; by default, corpus");
    arguments.text("--corpus", "DIR", folder_, "The same");
    hang_time_.declare(arguments);
    output_.declare(arguments);
  }

 protected:
  [[nodiscard]] std::vector<RecordReport> check_records() const {
    if (std::error_code ignored; !std::filesystem::is_directory(folder_, ignored)) {
      throw InputError("expected a corpus, but there is no such folder").in_file(folder_);
    }
    process::ForkServer server;
    corpus::Regressions regressions(server, hang_time_.seconds);
    ProgressLine progress;
    std::vector<RecordReport> reports;
    const std::vector<std::string> paths = corpus::record_paths(folder_);
    for (const std::string& path : paths) {
      progress.show(fmt::format("record {} of {}", reports.size() + 1, paths.size()));
      reports.push_back(regressions.check(path));
    }
    return reports;
  }

  /// Prints a line about a record, or adds an object to `listed`.
  void list(const std::string& word, const RecordReport& report) {
    listed_.push_back({{"record", report.path}, {"status", word}, {"note", report.note}});
    // Another program may have hundreds, so those are only counted.
    if (output_.json || word == "foreign") return;
    const bool names_file = report.status == RecordStatus::unreadable;
    print(text::printable(fmt::format("{:<12} {}{}{}\n", word, names_file ? "" : report.path,
                                      names_file || report.note.empty() ? "" : ": ", report.note)));
  }

  void conclude(Json json, const std::string& headline, const std::string& details = {}) const {
    json["records"] = listed_;
    output_.json ? print_json(json) : print(headline + '\n' + details);
  }

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] const Output& output() const { return output_; }

 private:
  std::string folder_ = "corpus";
  HangTime hang_time_;
  Output output_;
  Json listed_ = Json::array();
};

class CorpusCheckCommand final : public CorpusCommand {
 public:
  void declare(Arguments& arguments) override {
    CorpusCommand::declare(arguments);
    arguments.flag("--strict", strict_, "Exit 4 if a record has diverged or is stale");
    junit_.declare(arguments);
  }

  Exit run() override {
    junit_.require_new();
    const std::vector<RecordReport> reports = check_records();
    for (const RecordReport& report : reports) tell(report);
    const verdict::Coverage coverage = coverage_of(reports);
    const verdict::Assessment assessment = verdict::judge(coverage);
    const bool damaged =
        counts_.contains(RecordStatus::drifted) || counts_.contains(RecordStatus::unreadable);

    std::string text = "corpus: " + verdict::counted(reports.size(), "record");
    for (const auto& [status, count] : counts_)
      text += fmt::format(", {} {}", count, name_of(status));
    Json json = {{"verdict", name_of(damaged ? verdict::Verdict::failed : assessment.verdict)},
                 {"failures", json_of(findings_, output())}};
    add_assessment(json, assessment);
    conclude(json, text, verdict::describe(coverage, assessment));
    if (coverage.checked == 0 && !damaged) {
      junit_.add({"corpus", folder(), assessment.verdict, 0, assessment.doubts.back()});
    }
    junit_.write();
    return worse(exit_of(assessment.verdict), damaged ? Exit::bad_input : Exit::passed);
  }

 private:
  void tell(const RecordReport& report) {
    ++counts_[report.status];
    if (output().json || report.status != RecordStatus::passed || !report.note.empty()) {
      list(name_of(report.status), report);
    }
    const std::string details =
        report.finding ? verdict::describe(*report.finding, output().wording()) : "";
    if (!output().json && report.finding) print(details + '\n');
    if (report.finding) findings_.push_back(*report.finding);
    if (report.status == RecordStatus::foreign || report.status == RecordStatus::unavailable)
      return;
    junit_.add({"corpus", report.path, verdict_for(report.status), 0, name_of(report.status),
                report.note + details});
  }

  [[nodiscard]] verdict::Coverage coverage_of(const std::vector<RecordReport>& reports) const {
    using enum RecordStatus;
    verdict::Coverage coverage{
        .unit = "record", .failed = counts_.contains(failed), .states_properties = false};
    for (const auto& [status, count] : counts_) {
      if (status != foreign && status != unavailable && status != stale) coverage.checked += count;
      if (verdict_for(status) == verdict::Verdict::inconclusive) {
        coverage.doubts.push_back(fmt::format("{} of the records {} {}", count,
                                              count == 1 ? "is" : "are", name_of(status)));
      }
    }
    if (reports.empty()) {
      coverage.warnings.push_back(
          fmt::format("a corpus keeps its records in {}/records/MODEL/", folder()));
    }
    return coverage;
  }

  [[nodiscard]] verdict::Verdict verdict_for(RecordStatus status) const {
    using enum RecordStatus;
    if (status == failed || status == drifted || status == unreadable)
      return verdict::Verdict::failed;
    const bool doubtful =
        status == inconclusive || (strict_ && (status == diverged || status == stale));
    return doubtful ? verdict::Verdict::inconclusive : verdict::Verdict::passed;
  }

  bool strict_ = false;
  JunitFile junit_;
  std::map<RecordStatus, std::size_t> counts_;
  std::vector<verdict::Finding> findings_;
};

class CorpusUpdateCommand final : public CorpusCommand {
 public:
  Exit run() override {
    Exit exit = Exit::passed;
    std::size_t updated = 0;
    for (const RecordReport& report : check_records()) {
      if (report.renewed) {
        codec::replace_file(report.path, registry::record_text(*report.renewed));
        list("updated", report);
        ++updated;
      } else if (report.status != RecordStatus::passed && report.status != RecordStatus::known) {
        list(corpus::name_of(report.status), report);
        if (report.status == RecordStatus::failed) exit = Exit::failed;
        if (report.status == RecordStatus::unreadable) exit = worse(exit, Exit::bad_input);
      }
    }
    conclude({{"updated", updated}}, fmt::format("corpus: {} updated", updated));
    return exit;
  }
};

class CorpusPruneCommand final : public CorpusCommand {
 public:
  void declare(Arguments& arguments) override {
    CorpusCommand::declare(arguments);
    arguments.flag("--yes", delete_, "Delete them, and not only list them");
    arguments.flag("--all", all_,
                   "Include every stale record, and those of models that this program lacks");
  }

  Exit run() override {
    Exit exit = Exit::passed;
    std::size_t useless = 0;
    for (RecordReport& report : check_records()) {
      if (report.status == RecordStatus::unreadable) {
        list(corpus::name_of(report.status), report);
        exit = Exit::bad_input;
        continue;
      }
      const std::optional<std::string> reason = reason_to_prune(report);
      if (!reason && report.status == RecordStatus::stale) {
        report.note += "; it may yet catch its bug, so only --all prunes it";
        list("kept", report);
      }
      if (!reason) continue;
      list(*reason, report);
      if (delete_) std::filesystem::remove(report.path);
      ++useless;
    }
    const std::string advice = useless > 0 ? "; --yes deletes them" : "";
    conclude({{"deleted", delete_ ? useless : 0}},
             fmt::format("corpus: {} {}", useless, delete_ ? "deleted" : "to prune" + advice));
    return exit;
  }

 private:
  std::optional<std::string> reason_to_prune(RecordReport& report) {
    if (report.status == RecordStatus::unavailable) return std::nullopt;
    if (report.status == RecordStatus::stale || report.status == RecordStatus::foreign) {
      return report.useless || all_ ? std::optional<std::string>("stale") : std::nullopt;
    }
    return is_duplicate(report) ? std::optional<std::string>("duplicate") : std::nullopt;
  }

  bool is_duplicate(RecordReport& report) {
    run::Record record = corpus::load_record(report.path);
    registry::resolve(record.setup);
    // A `known` line is somebody's decision, and the property decides which checks a replay makes,
    // so a copy that differs in either cannot stand in for this one.
    const auto [first, is_first] =
        first_paths_.try_emplace({corpus::record_hash(record), record.known.has_value(),
                                  record.failure ? record.failure->property : ""},
                                 report.path);
    report.note = "the same as " + first->second;
    return !is_first;
  }

  bool delete_ = false;
  bool all_ = false;
  std::map<std::tuple<std::uint64_t, bool, std::string>, std::string> first_paths_;
};

SIMCHECK_COMMAND(CorpusCheckCommand, "corpus check", "Replay every record as a regression test");
SIMCHECK_COMMAND(CorpusUpdateCommand, "corpus update",
                 "Accept how records have diverged or drifted");
SIMCHECK_COMMAND(CorpusPruneCommand, "corpus prune",
                 "List duplicates, and records whose model or bug is gone");

}  // namespace
}  // namespace simcheck::detail::commands
