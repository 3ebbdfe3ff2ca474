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
  failed,        // It fails, or it is a planted bug's and does not.
  inconclusive,  // Its replay neither failed nor showed that nothing would.
  foreign,       // It is for a model of another program.
  unavailable,   // Its model needs something that this machine lacks.
};

struct RecordReport {
  std::string path;
  RecordStatus status = RecordStatus::passed;
  std::string note = {};
  std::optional<verdict::Finding> finding = {};

  /// What `corpus update` writes in its place, if it no longer replays exactly.
  std::optional<run::Record> renewed = {};

  /// It is stale, and neither an edit nor the return of its bug could make it fail again.
  bool useless = false;
};

const std::string& name_of(RecordStatus status);

/// Replays records as regression tests.
class Regressions {
 public:
  explicit Regressions(process::ForkServer& server, std::optional<double> hang_seconds = {})
      : sandbox_(server), hang_seconds_(hang_seconds) {}

  RecordReport check(const std::string& path);

 private:
  RecordReport check_expected_failure(const std::string& path, const run::Record& record);
  RecordReport check_expected_pass(const std::string& path, const run::Record& record);
  RecordReport check_divergence(const std::string& path, const run::Record& record,
                                const run::Outcome& outcome);
  RecordReport report_failure(const std::string& path, run::Record happened, std::string note = {});
  run::Record record_afresh(const run::Record& record, const run::Outcome& outcome);
  bool states_property(const run::Record& record);

  campaign::Sandbox sandbox_;
  std::optional<double> hang_seconds_;
  std::map<std::string, std::optional<model::Tally>> surveys_;  // By model.
};

/// Says which step was the first not to be enabled, and how many more were skipped.
std::string describe_divergence(const run::Record& record, const run::Outcome& outcome);

}  // namespace simcheck::detail::corpus
