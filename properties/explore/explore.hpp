#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <simcheck/properties/search/registry/registry.hpp>
#include <simcheck/properties/search/verdict/finding.hpp>
#include <simcheck/properties/search/verdict/verdict.hpp>

namespace simcheck::detail::ranks {
class Ranks;
}  // namespace simcheck::detail::ranks

// The model checker. From one plan, it tries every enabled action and every choice.
//
// `explore` starts the model in each way that its start allows, and hands a `Problem` to one of two
// searches. Each gives back `Evidence` of what it met, and perhaps the record of a failure.
//
//     stateful/      stores the states that it has seen, and finds cycles that miss a goal
//     stateless/     stores none, and runs the model again for each path
//     reduction/     symmetry and partial orders, with which both skip what cannot differ
//     distributed/   shares a stateful search among the ranks of MPI
//
// `EveryChoice` enumerates the choices within a step. The command calls `explore_in_worker`
// (supervisor.hpp), which does all this in another process, so that the model may crash or hang.
namespace simcheck::detail::explore {

class Monitor;

/// `automatic` is breadth first, or `rerun` for a model that saves no state.
enum class Traversal : std::uint8_t { automatic, breadth, depth, rerun };

struct Progress {
  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  std::uint64_t depth = 0;     // The most steps from the start to a state that was visited.
  std::uint64_t frontier = 0;  // States that were found, and not yet expanded.
  double seconds = 0;
  SIMCHECK_FIELDS(states, transitions, depth, frontier, seconds)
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
  ranks::Ranks* peers = nullptr;  // The other processes that share the search, if any.
  Monitor* monitor = nullptr;     // Set if another process watches this one.
  std::function<void(const Progress&)> progress;

  // For tests.
  int fingerprint_bits = 64;  // Fewer make collisions common.
  bool whole_states = false;  // Ignore a model's own stepper.
  bool audited = false;       // Verify the table of states at the end.
  /// How long the field list is vetted. A unit is about a microsecond, but no clock is read.
  std::uint64_t vetting = 20'000;
};

/// What a search met.
struct Evidence {
  void add(const Evidence& other);

  model::Tally tally;
  std::set<std::string> actions;  // Those of the catalogue that were enabled.
  std::set<std::string> doubts;   // Why the search may have missed a failure.
  std::uint64_t endings = 0;      // States in which a run can end.
  std::uint64_t out_of_bounds = 0;
  bool read_clock = false;
  bool asynchronous = false;  // Some state was in that envelope.
  SIMCHECK_FIELDS(tally, actions, doubts, endings, out_of_bounds, read_clock, asynchronous)
};

struct ExploreReport : Progress {
  using Counted = std::map<std::string, std::uint64_t>;

  verdict::Verdict verdict = verdict::Verdict::passed;
  Traversal traversal = Traversal::breadth;
  bool complete = false;  // Nothing was left unvisited.
  bool shortest = false;  // No failure takes fewer steps than the finding.
  bool reduced = false;   // By symmetry or partial order, so `states` is not all there are.
  bool interned = false;  // The model's own stepper was used.
  bool absolute_time = false;
  std::uint64_t runs = 0;
  std::optional<double> collision_odds;
  std::optional<verdict::Finding> finding;  // With peers, only the first of them has it.
  Evidence evidence;

  // By name. A count of 0 means known but never met.
  Counted faults;
  Counted sometimes;

  std::vector<std::string> doubts;  // Why the verdict is inconclusive, if it is.
  std::vector<std::string> warnings;
  std::vector<std::string> assumptions;
  std::vector<std::string> never_enabled;

  SIMCHECK_FIELDS(states, transitions, depth, frontier, seconds, verdict, traversal, complete,
                  shortest, reduced, interned, absolute_time, runs, collision_odds, finding,
                  evidence, faults, sometimes, doubts, warnings, assumptions, never_enabled)
};

/// Searches in this process. The set-up must be resolved. Throws UsageError for options that do not
/// suit the model or each other. Everything but the time is the same for any number of jobs.
ExploreReport explore(const registry::Model& model, const run::Setup& setup,
                      const ExploreOptions& options);

/// The search that these options come to for this model.
Traversal traversal_for(const registry::Model& model, const ExploreOptions& options);

}  // namespace simcheck::detail::explore
