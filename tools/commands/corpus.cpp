#include <fmt/ranges.h>

#include <filesystem>
#include <map>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>
#include <simcheck/properties/search/corpus/regression.hpp>
#include <simcheck/tools/commands/report.hpp>

namespace simcheck::detail::commands {
namespace {

/// What the three corpus commands share: they replay every record, then act on how each stands.
class CorpusCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("DIR", "", folder_, "The corpus; by default, corpus");
    arguments.text("--corpus", "DIR", folder_, "The same");
    output_.declare(arguments);
  }

 protected:
  [[nodiscard]] std::vector<corpus::RecordReport> check_records() const {
    if (std::error_code ignored; !std::filesystem::is_directory(folder_, ignored)) {
      throw InputError("expected a corpus, but there is no such folder").in_file(folder_);
    }
    process::ForkServer server;
    corpus::Regressions regressions(server);
    ProgressLine progress;
    std::vector<corpus::RecordReport> reports;
    const std::vector<std::string> paths = corpus::record_paths(folder_);
    for (const std::string& path : paths) {
      progress.show(fmt::format("record {} of {}", reports.size() + 1, paths.size()));
      reports.push_back(regressions.check(path));
    }
    return reports;
  }

  /// Prints a line about a record, or adds an object to `listed`.
  void list(const std::string& word, const corpus::RecordReport& report) {
    listed_.push_back({{"record", report.path}, {"status", word}, {"note", report.note}});
    if (output_.json) return;
    const bool names_file = report.status == corpus::RecordStatus::unreadable;
    print(
        fields::printable(fmt::format("{:<10} {}{}{}\n", word, names_file ? "" : report.path,
                                      names_file || report.note.empty() ? "" : ": ", report.note)));
  }

  void conclude(Json json, const std::string& text) const {
    json["records"] = listed_;
    output_.json ? print_json(json) : print(text + '\n');
  }

  [[nodiscard]] const Output& output() const { return output_; }

 private:
  std::string folder_ = "corpus";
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
    Exit exit = Exit::passed;
    std::map<corpus::RecordStatus, std::size_t> counts;
    std::vector<verdict::Finding> findings;
    const std::vector<corpus::RecordReport> reports = check_records();
    for (const corpus::RecordReport& report : reports) {
      ++counts[report.status];
      exit = worse(exit, exit_for(report.status));
      if (output().json || report.status != corpus::RecordStatus::passed || !report.note.empty()) {
        list(corpus::name_of(report.status), report);
      }
      const std::string details =
          report.finding ? verdict::describe(*report.finding, output().wording()) : "";
      if (!output().json && report.finding) print(details + '\n');
      if (report.finding) findings.push_back(*report.finding);
      junit_.add({"corpus", report.path, verdict_for(exit_for(report.status)), 0,
                  corpus::name_of(report.status), report.note + details});
    }
    std::string text =
        fmt::format("corpus: {} record{}", reports.size(), reports.size() == 1 ? "" : "s");
    for (const auto& [status, count] : counts) {
      text += fmt::format(", {} {}", count, corpus::name_of(status));
    }
    conclude({{"verdict", verdict::name_of(verdict_for(exit))},
              {"failures", json_of(findings, output())}},
             text);
    junit_.write();
    return exit;
  }

 private:
  [[nodiscard]] Exit exit_for(corpus::RecordStatus status) const {
    using enum corpus::RecordStatus;
    if (status == failed) return Exit::failed;
    if (status == drifted || status == unreadable) return Exit::bad_input;
    return strict_ && (status == diverged || status == stale) ? Exit::inconclusive : Exit::passed;
  }

  static verdict::Verdict verdict_for(Exit exit) {
    if (exit == Exit::passed) return verdict::Verdict::passed;
    return exit == Exit::inconclusive ? verdict::Verdict::inconclusive : verdict::Verdict::failed;
  }

  bool strict_ = false;
  JunitFile junit_;
};

class CorpusUpdateCommand final : public CorpusCommand {
 public:
  Exit run() override {
    Exit exit = Exit::passed;
    std::size_t updated = 0;
    for (const corpus::RecordReport& report : check_records()) {
      if (report.renewed) {
        codec::replace_file(report.path, codec::write_record(*report.renewed));
        list("updated", report);
        ++updated;
      } else if (report.status != corpus::RecordStatus::passed &&
                 report.status != corpus::RecordStatus::known) {
        list(corpus::name_of(report.status), report);
        if (report.status == corpus::RecordStatus::failed) exit = Exit::failed;
        if (report.status == corpus::RecordStatus::unreadable) exit = worse(exit, Exit::bad_input);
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
  }

  Exit run() override {
    Exit exit = Exit::passed;
    std::size_t useless = 0;
    for (corpus::RecordReport& report : check_records()) {
      if (report.status == corpus::RecordStatus::unreadable) {
        list(corpus::name_of(report.status), report);
        exit = Exit::bad_input;
        continue;
      }
      const bool stale = report.status == corpus::RecordStatus::stale;
      if (!stale && !is_duplicate(report)) continue;
      list(stale ? corpus::name_of(report.status) : "duplicate", report);
      if (delete_) std::filesystem::remove(report.path);
      ++useless;
    }
    const std::string advice = useless > 0 ? "; --yes deletes them" : "";
    conclude({{"deleted", delete_ ? useless : 0}},
             fmt::format("corpus: {} {}", useless, delete_ ? "deleted" : "to prune" + advice));
    return exit;
  }

 private:
  bool is_duplicate(corpus::RecordReport& report) {
    run::Record record = corpus::load_record(report.path);
    registry::resolve(record.setup);
    // A `known` line is somebody's decision, which a copy without it cannot stand in for.
    const auto [first, is_first] = first_paths_.try_emplace(
        {corpus::record_hash(record), record.known.has_value()}, report.path);
    report.note = "the same as " + first->second;
    return !is_first;
  }

  bool delete_ = false;
  std::map<std::pair<std::uint64_t, bool>, std::string> first_paths_;
};

SIMCHECK_COMMAND(CorpusCheckCommand, "corpus check", "Replay every record as a regression test");
SIMCHECK_COMMAND(CorpusUpdateCommand, "corpus update", "Record afresh those that have diverged");
SIMCHECK_COMMAND(CorpusPruneCommand, "corpus prune",
                 "List duplicates, and records whose model or property is gone");

}  // namespace
}  // namespace simcheck::detail::commands
