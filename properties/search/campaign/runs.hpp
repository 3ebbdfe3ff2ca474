#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <simcheck/core/kernel/run/audit.hpp>
#include <simcheck/properties/search/campaign/config.hpp>
#include <simcheck/properties/search/registry/plans.hpp>

namespace simcheck::detail::campaign {

/// The numbered runs of a campaign, in this process. Each depends on the config and its number
/// alone.
class Runs {
 public:
  explicit Runs(Config config);

  /// Carries out a run as fast as it can be, and adds it to the totals.
  std::optional<model::Failure> perform(std::uint64_t number, Totals& totals,
                                        run::RunOptions options) const;

  /// The same run with a record, and checked for replay equality.
  [[nodiscard]] run::Outcome record(std::uint64_t number, run::RunOptions options) const;

  [[nodiscard]] run::Setup setup(std::uint64_t number) const;
  [[nodiscard]] const model::ModelType& type() const { return *model_->type; }

 private:
  [[nodiscard]] std::unique_ptr<Scheduler> scheduler(std::uint64_t number) const;
  [[nodiscard]] std::uint64_t audit_budget(std::uint64_t number) const;
  [[nodiscard]] run::Audit audited(std::uint64_t number, run::RunOptions options) const;

  Config config_;
  const registry::Model* model_;
  registry::Plans plans_;
  std::optional<Value> only_plan_;
};

}  // namespace simcheck::detail::campaign
