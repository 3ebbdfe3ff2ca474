#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/properties/search/campaign/config.hpp>
#include <simcheck/properties/search/registry/registry.hpp>
#include <simcheck/properties/search/verdict/finding.hpp>

namespace simcheck::detail::process {
class ForkServer;
}
namespace simcheck::detail::ranks {
class Ranks;
}

// A campaign is what `check` does with one model: it replays the model's records, makes numbered
// random runs, and turns each distinct failure into a small record.
//
// `Runs` (runs.hpp) carries out the run of a given number. `RandomSearch` shares the numbers among
// workers in batches and merges the results in order, and `SharedSearch` does the same among MPI
// ranks. Runs keep no record, so the first that fails is run again with one, in a `Sandbox`.
// `investigate` then confirms that record and shrinks it to a `Finding`, which the corpus keeps.
// The `Totals` of all runs go to `verdict::judge`.
namespace simcheck::detail::campaign {

class Sandbox;

/// Part `index`, from 1, of `count`: the runs whose number leaves `index - 1` when divided by it.
struct Shard {
  std::uint64_t index = 1;
  std::uint64_t count = 1;
};

/// From K/N. Throws UsageError.
Shard parse_shard(const std::string& text);

struct CampaignOptions {
  static constexpr std::uint64_t default_runs = 1000;

  std::string bug;
  std::vector<std::string> settings;  // KEY=VALUE, each fixing a field of the plan.
  std::uint64_t seed = 0;
  std::optional<std::uint64_t> runs;  // With neither this nor `seconds`, `default_runs`.
  std::optional<double> seconds;
  double least_seconds = 0;  // The search goes on past its runs until this long has passed.
  unsigned jobs = 0;         // 0 for all cores.
  Shard shard;
  ranks::Ranks* ranks =
      nullptr;  // They share the runs. All call `run_campaign`; the first reports.
  Strategy strategy = Strategy::mixed;
  bool learn = true;
  bool thorough = false;
  bool keep_going = false;
  bool allow_unreached = false;
  bool shrink = true;
  double shrink_seconds = 120;
  std::optional<double> hang_seconds;  // A step that takes longer is a hang.
  std::string corpus;                  // Empty to neither replay nor keep records.

  /// Makes a run that comes before the numbered ones, such as the one that a fuzzer found.
  std::function<run::Record(Sandbox&, const Config&)> first_run;
  std::function<void(const std::string&)> progress;

  /// Takes the user's seed. Without one it draws its own, and if no budget was given either, there
  /// is nothing to repeat, so the search may as well use a few seconds.
  void choose_seed(std::optional<std::uint64_t> given);
};

struct CampaignReport : Totals, verdict::Assessment {
  std::string model;
  std::uint64_t seed = 0;
  double seconds = 0;
  std::uint64_t records_replayed = 0;
  bool guided = false;                          // The runs were a fuzzer's.
  std::optional<std::uint64_t> runs_to_repeat;  // Set if the clock chose how many were made.
  std::vector<verdict::Finding> findings;
  std::vector<verdict::Finding> known;  // Expected failures, which fail nothing.
  std::vector<std::string> notes;       // Warnings that do not follow from the totals.

  [[nodiscard]] verdict::Coverage coverage() const;
};

/// A seed that differs from one call to the next.
std::uint64_t fresh_seed();

/// Sets the report's assessment from the rest of it.
void judge(CampaignReport& report, const registry::Model& model, const CampaignOptions& options);

/// The same seed and number of runs give the same findings on any number of workers or ranks.
CampaignReport run_campaign(process::ForkServer& server, const registry::Model& model,
                            const CampaignOptions& options);

/// The same, with a fork server of its own.
CampaignReport run_campaign(std::string_view model, const CampaignOptions& options);

}  // namespace simcheck::detail::campaign
