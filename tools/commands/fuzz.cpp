#include <fmt/ranges.h>

#include <filesystem>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/base/thread_pool.hpp>
#include <simcheck/properties/fuzzing/fuzzer.hpp>
#include <simcheck/properties/fuzzing/guided_search.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/tools/commands/report.hpp>

namespace simcheck::detail::commands {
namespace {

std::string fuzzer_named(const std::string& target, bool is_model) {
  const std::map<std::string, std::string> fuzzers = fuzzing::find_fuzzers();
  std::vector<std::string> names;
  for (const auto& [name, program] : fuzzers) {
    if (text::equal_ignoring_case(name, target)) return program;
    names.push_back(name);
  }
  // The fuzzer of this name has several models.
  if (is_model && fuzzers.contains("models")) return fuzzers.at("models");
  constexpr std::string_view how =
      "In simcheck's checkout, `tools/run.sh fuzz TARGET` builds one and runs it. In another "
      "project, configure build/fuzz with -DCMAKE_CXX_COMPILER=clang++-19 -DSIMCHECK_FUZZ=ON, and "
      "build simcheck-fuzzers. --fuzzer names one that is elsewhere.";
  if (fuzzers.empty()) throw InputError(fmt::format("no fuzzer has been built.\n{}", how));
  const std::string_view naming =
      is_model ? " Name a model's fuzzer after it, or `models` if it has several." : "";
  throw base::UsageError(fmt::format("no fuzzer {} has been built; these have: {}.{}\n{}",
                                     text::excerpt(target), fmt::join(names, ", "), naming, how));
}

class FuzzCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    constexpr std::uint64_t most_jobs = 1024;
    constexpr std::uint64_t largest_int = std::numeric_limits<int>::max();  // libFuzzer's limit.
    options_.seed = static_cast<std::uint32_t>(1 + (campaign::fresh_seed() % largest_int));
    options_.jobs = base::available_cores();
    arguments.required(
        "TARGET", target_,
        "A model, a fuzz target such as plan, snapshot or record, or a fuzzer's path");
    arguments.text("--fuzzer", "PATH", options_.program,
                   "The target's fuzzer, if it is in no usual place");
    arguments.flag("--allow-unreached", campaign_.allow_unreached,
                   "Make an unreached `sometimes` a warning");
    arguments.texts("--set", "KEY=VALUE", campaign_.settings,
                    "Fix a model's parameter; repeatable");
    arguments.text("--bug", "NAME", campaign_.bug, "Switch on a model's planted bug");
    arguments.seconds("--time", options_.seconds, "By default 60, or with --runs no limit");
    arguments.number("--runs", options_.runs, {0, largest_int}, "Stop after this many inputs");
    arguments.number("--seed", options_.seed, {1, largest_int},
                     "By default a fresh one, which is printed");
    arguments.number("--jobs", options_.jobs, {1, most_jobs}, "Fuzzers; by default, all cores");
    arguments.text("--corpus", "DIR", corpus_,
                   "Read seeds and keep findings in DIR/fuzz/TARGET; by default, corpus");
    arguments.text("--work", "DIR", options_.work,
                   "Keep the inputs that add coverage here, and go on from those that are here");
    arguments.text("--minimise,--minimize", "FILE", crash_file_,
                   "Do not search: minimise this failing input, and keep it");
    output_.declare(arguments);
    junit_.declare(arguments);
  }

  Exit run() override {
    constexpr double default_seconds = 60;
    if (target_.find('/') != std::string::npos && registry::find_model(target_) == nullptr)
      take_path();
    const registry::Model* const model = registry::find_model(target_);
    if (model == nullptr && (!campaign_.settings.empty() || !campaign_.bug.empty())) {
      throw base::UsageError(
          fmt::format("--set and --bug are for models, and {} is none", text::excerpt(target_)));
    }
    if (options_.program.empty()) {
      options_.program = fuzzer_named(target_, model != nullptr);
      // A byte-level target's folder is spelt as its fuzzer is.
      if (model == nullptr)
        target_ = options_.program.substr(options_.program.size() - target_.size());
    }
    junit_.require_new();
    process::catch_interrupts();
    options_.progress = [this](const std::string& line) { progress_.show(target_ + ": " + line); };
    options_.interrupted = process::interrupted;
    if (!options_.runs && !options_.seconds) options_.seconds = default_seconds;

    const Exit exit = model != nullptr ? fuzz(*model) : fuzz_bytes();
    junit_.write();
    return exit;
  }

 private:
  /// The target was given as the path of its fuzzer.
  void take_path() {
    options_.program = target_;
    target_ = std::filesystem::path(target_).filename();
    if (target_.starts_with(fuzzing::fuzzer_prefix))
      target_.erase(0, fuzzing::fuzzer_prefix.size());
  }

  Exit fuzz(const registry::Model& model) {
    campaign_.corpus = corpus_;
    campaign_.progress = progress_.callback();
    std::optional<std::string> input;
    if (!crash_file_.empty()) input = codec::read_file(crash_file_, fuzzing::max_fuzz_input_bytes);
    const campaign::CampaignReport report = fuzzing::fuzz_model(model, options_, campaign_, input);
    progress_.clear();
    output_.json ? print_json(json_of(report, output_))
                 : print(campaign::describe(report, output_.wording()));
    junit_.add(test_of("fuzz", report, output_));
    return exit_of(report.verdict);
  }

  Exit fuzz_bytes() {
    options_.corpus = std::filesystem::path(corpus_) / "fuzz" / target_;
    search();
    progress_.clear();
    if (report_.finding) kept_at_ = fuzzing::keep_finding(options_.corpus, *report_.finding);

    output_.json ? print_json(json()) : print(text());
    junit_.add({"fuzz", target_, verdict(), report_.seconds,
                report_.finding ? report_.finding->kind : "", text()});
    return exit_of(verdict());
  }

  void search() {
    if (crash_file_.empty()) {
      report_ = fuzzing::run_fuzzer(options_);
      return;
    }
    report_.runs = 1;
    report_.finding = fuzzing::minimise_finding(
        options_, codec::read_file(crash_file_, fuzzing::max_fuzz_input_bytes));
    report_.interrupted = process::interrupted();
  }

  [[nodiscard]] verdict::Verdict verdict() const {
    return verdict::judge({.unit = "input",
                           .checked = report_.runs,
                           .failed = report_.finding.has_value(),
                           .interrupted = report_.interrupted,
                           .states_properties = false})
        .verdict;
  }

  [[nodiscard]] std::string text() const {
    std::string out = report_.finding ? text_of(*report_.finding) : "";
    if (!crash_file_.empty()) {
      return out + fmt::format("{}: {} on {}\n", target_, verdict::name_of(verdict()),
                               text::printable(crash_file_));
    }
    return out + fmt::format("{}: {}{}; {} runs in {:.1f} s, seed {}\n", target_,
                             verdict::name_of(verdict()),
                             report_.interrupted ? " (interrupted)" : "", report_.runs,
                             report_.seconds, options_.seed);
  }

  [[nodiscard]] std::string text_of(const fuzzing::FuzzFinding& finding) const {
    std::string out = output_.no_trace ? "" : text::printable(finding.report) + '\n';
    out += fmt::format("Found {} with {} bytes", finding.kind, finding.original_bytes);
    if (finding.repeats) {
      out += fmt::format(", minimised to {}{}:\n", finding.input.size(),
                         finding.minimal ? "" : " before that was cut short");
    } else {
      out += ", but that input passes when it runs alone:\n";
    }
    return out + fmt::format("  {}\nKept in {}\nRun it again with:\n  {} {}\n\n",
                             text::spell(finding.input), text::printable(kept_at_),
                             verdict::shell_word(options_.program),
                             verdict::shell_word(std::filesystem::absolute(kept_at_).string()));
  }

  [[nodiscard]] Json json() const {
    Json json;
    json["target"] = target_;
    json["verdict"] = verdict::name_of(verdict());
    json["seed"] = options_.seed;
    json["runs"] = report_.runs;
    json["seconds"] = report_.seconds;
    json["failures"] = Json::array();
    if (const std::optional<fuzzing::FuzzFinding>& finding = report_.finding) {
      Json& failure = json["failures"].emplace_back();
      failure["property"] = finding->kind;
      failure["input"] = kept_at_;
      failure["bytes"] = finding->input.size();
      failure["original_bytes"] = finding->original_bytes;
      failure["nondeterministic"] = !finding->repeats;
      failure["minimal"] = finding->minimal;
      if (!output_.no_trace) failure["report"] = finding->report;
    }
    return json;
  }

  std::string target_;
  std::string corpus_ = "corpus";
  std::string crash_file_;
  fuzzing::FuzzOptions options_;
  campaign::CampaignOptions campaign_;
  ProgressLine progress_;
  Output output_;
  JunitFile junit_;

  fuzzing::FuzzReport report_;
  std::string kept_at_;
};

SIMCHECK_COMMAND(FuzzCommand, "fuzz",
                 "Run libFuzzer on a model or a reader, then minimise and keep what it finds");

}  // namespace
}  // namespace simcheck::detail::commands
