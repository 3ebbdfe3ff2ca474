#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <simcheck/properties/search/campaign/sandbox.hpp>
#include <simcheck/properties/search/verdict/finding.hpp>

namespace simcheck::detail::corpus {

/// How a record of the corpus stands with today's code.
enum class RecordStatus : std::uint8_t {
  passed,
  known,     // It fails, as its `known` line expects.
  diverged,  // Some steps cannot be taken, and nothing near it fails.
  stale,     // Its model, bug or property is gone, or its plan is no longer valid.
  drifted,   // A passing record takes every step, and gives another digest.
  unreadable,
  failed,  // It fails, or it is a planted bug's and does not.
};

struct RecordReport {
  std::string path;
  RecordStatus status = RecordStatus::passed;
  std::string note = {};
  std::optional<verdict::Finding> finding = {};

  /// What `corpus update` writes in its place, if it no longer replays exactly.
  std::optional<run::Record> renewed = {};
};

const std::string& name_of(RecordStatus status);

/// Replays records as regression tests.
class Regressions {
 public:
  explicit Regressions(process::ForkServer& server, process::Timeout timeout = {})
      : sandbox_(server, timeout) {}

  RecordReport check(const std::string& path);

 private:
  RecordReport check_expected_failure(const std::string& path, const run::Record& record);
  RecordReport check_expected_pass(const std::string& path, const run::Record& record);
  RecordReport report_failure(const std::string& path, run::Record happened, std::string note = {});
  run::Record record_afresh(const run::Record& record, const run::Outcome& outcome);
  bool states_property(const run::Record& record);

  campaign::Sandbox sandbox_;
  std::map<std::string, std::optional<model::Tally>> surveys_;  // By model.
};

/// "step 3, deliver n1 n2 Vote, is not enabled", and how many more were skipped.
std::string describe_divergence(const run::Record& record, const run::Outcome& outcome);

}  // namespace simcheck::detail::corpus
