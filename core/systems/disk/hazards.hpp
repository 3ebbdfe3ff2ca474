#pragma once

#include <cstdint>
#include <optional>

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/disk/settings.hpp>

namespace simcheck::detail::disk {

/// Whether the step comes from a file of version 1, which must replay under the rules of its day:
/// any sync on ext4 made all names durable, and a file's size never arrived without its data.
inline bool has_old_rules(const Step& step) { return model::rules_of(step) == 1; }

/// Whether a fault strikes, which spends one of `left`.
inline bool strikes(Step& step, Word kind, std::uint32_t& left, std::optional<Ratio> odds = {}) {
  if (left == 0 || !step.fault(kind, odds)) return false;
  --left;
  return true;
}

/// What decides the fate of unsynced changes when the power fails.
struct PowerLoss {
  /// Power seldom fails, so damage that waited for a run's own rate would almost never be seen. At
  /// one in three, about half of all power losses still do no damage to a file.
  static constexpr Ratio damage_odds{1, 3};

  Step& step;
  DiskBudget& budget;
  const DiskSettings& settings;

  [[nodiscard]] bool damages(Word kind) const {
    return strikes(step, kind, budget.damage, damage_odds);
  }
};

}  // namespace simcheck::detail::disk
