#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include <simcheck/core/kernel/explorable/catalogue.hpp>

namespace simcheck::detail::explore::reduction {

/// Partial-order reduction by Valmari's stubborn sets. Such a set is closed under two rules: with
/// an enabled action it has all that conflict with it, and with a disabled one all that could
/// enable it. Nothing outside the set can then affect it, so its enabled actions may as well go
/// first.
class StubbornSets {
 public:
  /// `checked` is whether the model has properties over whole states.
  StubbornSets(const Catalogue& catalogue, bool checked);

  /// Which of the enabled actions suffice for now. The caller must take the others too unless one
  /// of these leads to a new state, or they could be put off for ever.
  const std::vector<bool>& choose(const Actions& enabled);

 private:
  struct Entry {
    std::vector<std::size_t> conflicts;
    std::vector<std::size_t> enablers;
    bool visible = false;  // It can change what `check` sees.
    bool enabled = false;
    bool included = false;
  };

  /// The number of enabled actions in the set that grows from `seed`, or `limit` if it is no use.
  std::size_t close(std::size_t seed, std::size_t limit);

  std::vector<Entry> entries_;
  std::unordered_map<std::uint64_t, std::size_t> by_key_;
  std::vector<std::size_t> listed_;  // The entry of each enabled action.
  std::vector<std::size_t> members_;
  std::vector<bool> chosen_;
};

}  // namespace simcheck::detail::explore::reduction
