#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/properties/search/finding.hpp>
#include <simcheck/properties/search/recipe.hpp>
#include <simcheck/properties/search/registry.hpp>

namespace simcheck::detail::ranks {
class Ranks;
}

namespace simcheck::detail::search {

class ForkServer;

/// Part `index`, from 1, of `count`: the runs whose number leaves `index - 1` when divided by it.
struct Shard {
  std::uint64_t index = 1;
  std::uint64_t count = 1;
};

/// From K/N. Throws UsageError.
Shard parse_shard(const std::string& text);

struct CampaignOptions {
  std::string bug;
  std::vector<std::string> settings;  // KEY=VALUE, each fixing a field of the plan.
  std::uint64_t seed = 0;
  std::optional<std::uint64_t> runs;  // With neither this nor `seconds`, 1,000.
  std::optional<double> seconds;
  unsigned jobs = 0;  // 0 for all cores.
  Shard shard;
  ranks::Ranks* ranks =
      nullptr;  // Share the runs. All call `run_campaign`; the first has the report.
  Strategy strategy = Strategy::mixed;
  bool thorough = false;
  bool keep_going = false;
  bool allow_unreached = false;
  bool shrink = true;
  double shrink_seconds = 120;
  double hang_seconds = 10;          // A step that takes longer is a hang.
  std::string corpus;                // Empty to neither replay nor keep records.
  std::optional<std::string> input;  // A fuzzer's, whose run comes before the search.
  std::function<void(const std::string&)> progress;
};

struct CampaignReport : Totals {
  std::string model;
  Verdict verdict = Verdict::passed;
  std::uint64_t seed = 0;
  double seconds = 0;
  std::uint64_t records_replayed = 0;
  bool guided = false;  // The runs were a fuzzer's, which counts nothing else.
  std::vector<Finding> findings;
  std::vector<Finding> known;       // Expected failures, which fail nothing.
  std::vector<std::string> doubts;  // Why the verdict is inconclusive, if it is.
  std::vector<std::string> warnings;
};

/// The cores that this process may use.
unsigned available_cores();

/// A seed that differs from one call to the next.
std::uint64_t fresh_seed();

/// Sets the verdict, doubts and warnings from the rest of the report.
void judge(CampaignReport& report, const Model& model, const CampaignOptions& options);

/// Replays the model's records, searches at random, then shrinks and keeps each distinct failure.
/// The same seed and number of runs give the same findings on any number of workers.
CampaignReport run_campaign(ForkServer& server, const Model& model, const CampaignOptions& options);

/// The same, with a fork server of its own.
CampaignReport run_campaign(std::string_view model, const CampaignOptions& options);

}  // namespace simcheck::detail::search
