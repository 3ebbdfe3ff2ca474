#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/run/audit.hpp>
#include <simcheck/properties/search/campaign/config.hpp>
#include <simcheck/properties/search/learning/observer.hpp>
#include <simcheck/properties/search/registry/plans.hpp>

namespace simcheck::detail::campaign {

/// The numbered runs of a campaign, in this process. The course of each depends on the
/// configuration and its route alone. Its number decides whether it is audited.
class Runs {
 public:
  explicit Runs(Config config);

  /// Carries out a run as fast as it can be, and adds it to the totals.
  std::optional<model::Failure> perform(std::uint64_t number, const learning::Route& route,
                                        Totals& totals, run::RunOptions options,
                                        learning::Observer* observer = nullptr) const;

  /// The same run with a record, and checked for replay equality.
  [[nodiscard]] run::Outcome record(std::uint64_t number, const learning::Route& route,
                                    const run::RunOptions& options) const;

  /// Of the purely random run of that number. Throws UsageError if no valid plan is found.
  [[nodiscard]] run::Setup setup(std::uint64_t number) const;

  /// A random run may end while events are pending, because it has put them off. A record keeps no
  /// such delay, so its replay goes on with them. A failure at the end stands only if that fails
  /// too.
  [[nodiscard]] bool may_have_ended_early(const run::Outcome& outcome) const;
  /// What becomes of a recorded run when its replay goes on so.
  [[nodiscard]] run::Outcome with_calm_tail(run::Outcome outcome,
                                            const run::RunOptions& options) const;

  [[nodiscard]] const registry::Model& model() const { return *model_; }

 private:
  [[nodiscard]] std::unique_ptr<Scheduler> scheduler(std::uint64_t seed) const;
  [[nodiscard]] std::uint64_t audit_budget(std::uint64_t number) const;

  /// `steered` is set if the run's prefix reached into the wait for a goal.
  run::Outcome execute(run::Setup setup, const learning::Route& route, run::RunOptions options,
                       learning::Observer* observer, bool* steered = nullptr) const;

  Config config_;
  const registry::Model* model_;
  registry::Plans plans_;
  std::optional<Value> only_plan_;
};

}  // namespace simcheck::detail::campaign
