#pragma once

#include <cstdint>
#include <optional>

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/disk/settings.hpp>

namespace simcheck::detail::disk {

/// What decides a disk's fate during one step.
struct Hazards {
  /// Power seldom fails, so damage that waited for a run's own rate would almost never be seen.
  static constexpr Ratio damage_odds{1, 3};

  Step& step;
  DiskBudget& budget;
  const DiskSettings& settings;

  /// Whether a fault strikes, which spends one of `left`.
  bool strikes(Word kind, std::uint32_t& left, std::optional<Ratio> odds = {}) const {
    if (left == 0 || !step.fault(kind, odds)) return false;
    --left;
    return true;
  }

  [[nodiscard]] bool damages(Word kind) const { return strikes(kind, budget.damage, damage_odds); }
};

}  // namespace simcheck::detail::disk
