#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <deque>
#include <filesystem>
#include <thread>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/scratch.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/properties/fuzzing/fuzzer.hpp>
#include <simcheck/properties/fuzzing/fuzzer_log.hpp>
#include <simcheck/properties/fuzzing/minimise.hpp>
#include <simcheck/properties/search/process/child.hpp>

namespace simcheck::detail::fuzzing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using WallClock = std::chrono::steady_clock;

constexpr const char* hang_limit = "-timeout=10";
constexpr auto minimising_budget = 120s;
constexpr std::uint64_t max_log_bytes = std::uint64_t{1} << 30;
constexpr int interrupted_exit = 72;  // libFuzzer's.

/// The log of a run on this input alone, or nothing if it passes. Symbols take most of the time.
std::optional<std::string> failure_on(const std::string& program, const std::string& input,
                                      bool with_symbols) {
  const codec::Scratch scratch;
  codec::write_new_file(scratch / "input", input);
  const char* const set_by_user = std::getenv("ASAN_OPTIONS");
  process::ChildProgram fuzzer(
      {program, hang_limit, scratch / "input"}, scratch / "log",
      {fmt::format("ASAN_OPTIONS={}:symbolize={:d}", set_by_user != nullptr ? set_by_user : "",
                   with_symbols)});
  const int exit = fuzzer.wait();
  if (exit == 0 || exit == interrupted_exit) return std::nullopt;
  return codec::read_file(scratch / "log", max_log_bytes);
}

/// One fuzzer for each job, with one folder through which they share what they find.
class Fleet {
 public:
  explicit Fleet(const FuzzOptions& options) : options_(&options) {
    const std::string work = options.work.empty() ? scratch_ / "work" : options.work;
    fs::create_directories(work);
    for (unsigned job = 0; job < options.jobs; ++job) {
      fuzzers_.emplace_back(command(job, fs::absolute(work)), file_of("log", job));
    }
  }

  /// Until all have ended. The first to fail ends the others.
  void wait() {
    const auto failed = [](process::ChildProgram& fuzzer) {
      return fuzzer.poll().value_or(0) != 0;
    };
    const auto ended = [](process::ChildProgram& fuzzer) { return fuzzer.poll().has_value(); };
    auto next_progress = WallClock::now();
    while (!std::ranges::all_of(fuzzers_, ended)) {
      if (options_->interrupted() || std::ranges::any_of(fuzzers_, failed)) stop_the_rest();
      if (WallClock::now() >= next_progress) {
        options_->progress(fmt::format("{} runs", runs()));
        next_progress += 1s;
      }
      std::this_thread::sleep_for(20ms);
    }
  }

  [[nodiscard]] std::uint64_t runs() const {
    std::uint64_t runs = 0;
    for (std::size_t job = 0; job < fuzzers_.size(); ++job) runs += runs_in_log(log(job));
    return runs;
  }

  /// As it was found, with the whole log for a report.
  std::optional<FuzzFinding> finding() {
    for (std::size_t job = 0; job < fuzzers_.size(); ++job) {
      if (!fs::exists(file_of("failure", job))) continue;
      const std::string input = codec::read_file(file_of("failure", job), max_fuzz_input_bytes);
      return FuzzFinding{
          failure_kind_in_log(log(job)), input, input.size(), log(job), false, false};
    }
    for (std::size_t job = 0; job < fuzzers_.size() && !options_->interrupted(); ++job) {
      const int exit = fuzzers_[job].wait();
      if (exit == 0 || exit == interrupted_exit || exit == 128 + SIGINT) continue;
      throw InputError(fmt::format("ended with code {} and blamed no input:\n{}", exit, log(job)))
          .in_file(options_->program);
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::vector<std::string> command(unsigned job, const std::string& work) const {
    const FuzzOptions& options = *options_;
    const std::uint32_t seed = std::max(options.seed + job, 1U);  // 0 would mean a random one.
    std::vector<std::string> command = {options.program,
                                        hang_limit,
                                        "-print_final_stats=1",
                                        "-print_funcs=0",
                                        fmt::format("-seed={}", seed),
                                        "-exact_artifact_path=" + file_of("failure", job)};
    if (options.seconds) {
      command.push_back(fmt::format("-max_total_time={:.0f}", std::ceil(*options.seconds)));
    }
    if (options.runs) {
      const std::uint64_t share = (*options.runs + job) / options.jobs;
      command.push_back(fmt::format("-runs={}", share));
    }
    if (const std::string dictionary = options.program + ".dict"; fs::exists(dictionary)) {
      command.push_back("-dict=" + dictionary);
    }
    command.insert(command.end(), options.arguments.begin(), options.arguments.end());
    command.push_back(work);  // libFuzzer writes to the first folder alone.
    if (fs::is_directory(options.corpus)) command.push_back(fs::absolute(options.corpus));
    return command;
  }

  /// One that is writing its own report is left to finish it.
  void stop_the_rest() {
    for (std::size_t job = 0; job < fuzzers_.size(); ++job) {
      if (log(job).find("ERROR: ") == std::string::npos) fuzzers_[job].interrupt();
    }
  }

  [[nodiscard]] std::string file_of(std::string_view kind, std::size_t job) const {
    return scratch_ / fmt::format("{}{}", kind, job);
  }

  [[nodiscard]] std::string log(std::size_t job) const {
    return codec::read_file(file_of("log", job), max_log_bytes);
  }

  const FuzzOptions* options_;
  codec::Scratch scratch_;
  std::deque<process::ChildProgram> fuzzers_;
};

}  // namespace

std::map<std::string, std::string> find_fuzzers() {
  const fs::path home = fs::read_symlink("/proc/self/exe").parent_path();
  std::map<std::string, std::string> fuzzers;
  const fs::path here = fs::current_path();
  for (const fs::path& folder :
       {home, home / "fuzz", home / "../fuzz", home / "../libexec/simcheck", here / "build/fuzz",
        here / "build", here}) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder.lexically_normal(), missing)) {
      const std::string name = entry.path().filename();
      const bool runnable = ::access(entry.path().c_str(), X_OK) == 0 && entry.is_regular_file();
      if (runnable && name.starts_with(fuzzer_prefix) && !name.ends_with(".dict")) {
        fuzzers.try_emplace(name.substr(fuzzer_prefix.size()), entry.path());
      }
    }
  }
  return fuzzers;
}

FuzzReport run_fuzzer(const FuzzOptions& options) {
  const auto started = WallClock::now();
  Fleet fleet(options);
  fleet.wait();
  FuzzReport report;
  report.runs = fleet.runs();
  report.seconds = std::chrono::duration<double>(WallClock::now() - started).count();
  report.interrupted = options.interrupted();
  report.finding = fleet.finding();
  if (report.finding && options.minimise) {
    if (auto minimised = minimise_finding(options, report.finding->input)) {
      report.finding = std::move(minimised);
    }
  }
  return report;
}

std::optional<FuzzFinding> minimise_finding(const FuzzOptions& options, const std::string& input) {
  const std::string name = fs::canonical(options.program).filename();
  const std::optional<std::string> first_log = failure_on(options.program, input, false);
  if (!first_log) return std::nullopt;
  const std::string signature = failure_signature(*first_log, name);
  if (signature.empty()) {
    throw InputError("failed without a report:\n" + *first_log).in_file(options.program);
  }

  const auto deadline = WallClock::now() + minimising_budget;
  const MinimisedInput minimised = minimise_input(input, [&](const std::string& candidate) {
    if (options.interrupted() || WallClock::now() > deadline) return Trial::out_of_time;
    const std::optional<std::string> log = failure_on(options.program, candidate, false);
    if (!log || failure_signature(*log, name) != signature) return Trial::differs;
    options.progress(fmt::format("minimising: {} bytes", candidate.size()));
    return Trial::fails_alike;
  });
  const std::string log = failure_on(options.program, minimised.bytes, true).value_or(*first_log);
  return FuzzFinding{.kind = failure_kind_in_log(*first_log),
                     .input = minimised.bytes,
                     .original_bytes = input.size(),
                     .report = failure_report(log),
                     .minimal = minimised.minimal};
}

std::string keep_finding(const std::string& corpus, const FuzzFinding& finding) {
  std::string path =
      fs::path(corpus) / fmt::format("{}-{:016x}", finding.kind.empty() ? "crash" : finding.kind,
                                     base::hash_bytes(finding.input));
  fs::create_directories(corpus);
  if (!fs::exists(path)) codec::write_new_file(path, finding.input);
  return path;
}

}  // namespace simcheck::detail::fuzzing
