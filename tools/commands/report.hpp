#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/properties/search/campaign/summary.hpp>
#include <simcheck/properties/search/process/stopwatch.hpp>
#include <simcheck/tools/commands/command.hpp>
#include <simcheck/tools/commands/streams.hpp>

// What commands print: text, JSON, JUnit XML and progress.
namespace simcheck::detail::commands {

using Json = nlohmann::ordered_json;

/// The options `--json` and `--no-trace`.
struct Output {
  bool json = false;
  bool no_trace = false;

  void declare(Arguments& arguments);
  [[nodiscard]] verdict::Wording wording() const { return {.with_trace = !no_trace}; }
};

/// The option `--hang-time`.
struct HangTime {
  std::optional<double> seconds;

  void declare(Arguments& arguments);
};

/// On one line, with its line break.
std::string json_line(const Json& json);
void print_json(const Json& json);

/// An item of `failures`.
Json json_of(const verdict::Finding& finding, const Output& output);
Json json_of(const std::vector<verdict::Finding>& findings, const Output& output);
Json json_of(const campaign::CampaignReport& report, const Output& output);
/// Adds the keys `doubts`, `warnings` and `assumptions`.
void add_assessment(Json& json, const verdict::Assessment& assessment);

Json json_of(const model::Counts& counts);
Json json_of(const Value& value);

Exit exit_of(verdict::Verdict verdict);

/// A failure outranks bad input, which outranks a doubt.
Exit worse(Exit one, Exit other);

/// Throws the InputError that writing would, so that a long search is not made in vain.
void require_new_file(const std::string& path);

/// The option `--junit`. An inconclusive test is an error there, never a pass or a skip.
class JunitFile {
 public:
  struct Test {
    std::string suite;
    std::string name;
    verdict::Verdict verdict = verdict::Verdict::passed;
    double seconds = 0;
    std::string message = {};
    std::string details = {};
  };

  void declare(Arguments& arguments);
  void add(Test test) { tests_.push_back(std::move(test)); }

  // These do nothing unless the option was given.

  /// Throws InputError if the file could not be written.
  void require_new() const;
  /// A failure to write keeps the command from passing, but hides no other verdict.
  void write() const;

 private:
  std::string path_;
  std::vector<Test> tests_;
};

JunitFile::Test test_of(std::string suite, const campaign::CampaignReport& report,
                        const Output& output);

/// One line on standard error that rewrites itself, if that is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  /// Shows the text, unless one that starts alike was shown a moment ago.
  void show(const std::string& text);
  void clear();

  /// For a search's options: empty if nobody would see it.
  std::function<void(const std::string&)> callback();

 private:
  bool on_terminal_;
  std::string shown_;
  process::Stopwatch since_shown_;
};

}  // namespace simcheck::detail::commands
