#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <simcheck/core/kernel/run/audit.hpp>
#include <simcheck/properties/search/genome.hpp>
#include <simcheck/properties/search/plans.hpp>
#include <simcheck/properties/search/recipe.hpp>
#include <simcheck/shrink/shrink.hpp>

namespace simcheck::detail::search {

/// The numbered runs of a campaign, in this process. Each depends on the recipe and its number
/// alone.
class Runs {
 public:
  explicit Runs(Recipe recipe);

  /// Carries out a run as fast as it can be, and adds it to the totals.
  std::optional<model::Failure> perform(std::uint64_t number, Totals& totals,
                                        model::Heartbeat& heartbeat, bool listing = false) const;

  /// The same run with a record, and checked for replay equality.
  [[nodiscard]] run::Outcome record(std::uint64_t number, run::RunOptions options) const;

  /// The run that a fuzzer's input stands for. `after_step` sees each state that has not failed.
  run::Outcome follow(const Genome& genome, run::RunOptions options,
                      const std::function<void(run::Run&)>& after_step = {}) const;

  [[nodiscard]] run::Setup setup(std::uint64_t number) const;

 private:
  [[nodiscard]] std::unique_ptr<Scheduler> scheduler(std::uint64_t number) const;
  [[nodiscard]] std::uint64_t audit_budget(std::uint64_t number) const;
  [[nodiscard]] run::Audit audited(std::uint64_t number, run::RunOptions options) const;

  Recipe recipe_;
  const Model* model_;
  Plans plans_;
  std::optional<Value> only_plan_;
};

/// Replays a record with the checks that could show its failure again.
run::Outcome replay_for_failure(const model::ModelType& type, const run::Record& record,
                                run::RunOptions options = {});

/// A runner for the shrinker, which hands `run` only candidates with valid and complete plans.
shrink::Runner validating(const model::ModelType& type, shrink::Runner run);

/// Looks for a failure among runs that follow a record loosely. Returns the last that it tried.
run::Outcome search_around(const model::ModelType& type, const run::Record& record,
                           const run::RunOptions& options);

}  // namespace simcheck::detail::search
