#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <simcheck/properties/search/finding.hpp>
#include <simcheck/properties/search/registry.hpp>

// The model checker: every enabled action and every choice, from one plan.
namespace simcheck::detail::ranks {
class Ranks;
}

namespace simcheck::detail::explore {

/// `automatic` is breadth first, or `rerun` for a model that saves no state.
enum class Traversal : std::uint8_t { automatic, breadth, depth, rerun };

struct Progress {
  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  std::uint64_t depth = 0;     // The most steps from the start to a state that was visited.
  std::uint64_t frontier = 0;  // States that were found, and not yet expanded.
  double seconds = 0;
};

struct ExploreOptions {
  Traversal traversal = Traversal::automatic;
  unsigned jobs = 0;  // 0 for all cores.
  bool exact = false;
  bool symmetry = false;
  bool partial_order = false;
  bool dynamic_reduction = true;  // Used by `rerun` wherever the model allows it.
  std::optional<std::uint64_t> preemptions;

  std::optional<std::uint64_t> max_states;
  std::optional<std::uint64_t> max_depth;
  std::optional<double> seconds;
  std::optional<std::uint64_t> memory;  // Bytes that this process may occupy.

  bool allow_unreached = false;
  int fingerprint_bits = 64;      // Fewer make collisions common enough to test.
  ranks::Ranks* peers = nullptr;  // The other processes that share the search, if any.
  std::function<void(const Progress&)> progress;
};

/// What a search met, by name. A count of 0 means known but never met.
struct Evidence {
  using Counted = std::map<std::string, std::uint64_t>;

  void add(const model::Tally& tally);
  void add(const Evidence& other);

  Counted sometimes;
  Counted faults;
  Counted actions;               // Those of the catalogue, counted only until they are first seen.
  std::set<std::string> doubts;  // Why the search may have missed a failure.
  SIMCHECK_FIELDS(sometimes, faults, actions, doubts)
};

struct ExploreReport : Progress {
  search::Verdict verdict = search::Verdict::passed;
  Traversal traversal = Traversal::breadth;
  bool complete = false;  // Nothing was left unvisited.
  bool shortest = false;  // No failure takes fewer steps than the finding.
  bool reduced = false;   // By symmetry or partial order, so `states` is not all there are.
  std::uint64_t runs = 0;
  std::optional<double> collision_odds;
  std::optional<search::Finding> finding;  // With peers, only the first of them has it.
  Evidence evidence;

  std::vector<std::string> doubts;  // Why the verdict is inconclusive, if it is.
  std::vector<std::string> warnings;
  std::vector<std::string> never_enabled;
};

/// The set-up must be resolved. Throws UsageError for options that do not suit the model or each
/// other. Everything but the time is the same for any number of jobs.
ExploreReport explore(const search::Model& model, const run::Setup& setup,
                      const ExploreOptions& options);

}  // namespace simcheck::detail::explore
