#pragma once

#include <cstdint>
#include <deque>

#include <simcheck/core/kernel/fields/fields.hpp>
#include <simcheck/core/kernel/fields/packer.hpp>

namespace simcheck::detail::explore::stateful {

/// States are numbered in the order found. The top bits hold the rank of the process that did so.
using StateId = std::uint64_t;
inline constexpr int rank_shift = 44;

/// One step out of a state: which of its enabled actions, and which outcome of that.
struct Branch {
  std::uint32_t action = 0;
  std::uint16_t outcome = 0;
  SIMCHECK_FIELDS(action, outcome)
};

struct TrailLink {
  StateId parent = 0;
  Branch branch;
  SIMCHECK_FIELDS(parent, branch)
};

/// How each state was first reached, in about two bytes a state. States that are found together
/// have neighbouring parents, so only the difference is kept.
class Trail {
 public:
  /// `skip` is how far the parent is from that of the previous link, or from `first_parent`.
  static void write_link(fields::Packer& links, std::uint32_t skip, Branch branch) {
    links.number(skip);
    links.number((std::uint64_t{branch.action} << 1) | (branch.outcome != 0 ? 1 : 0));
    if (branch.outcome != 0) links.number(branch.outcome);
  }

  /// Adds the links of the states from `first` on.
  void add(StateId first, StateId first_parent, fields::Bytes links);

  [[nodiscard]] TrailLink link_to(StateId state) const;

 private:
  struct Stretch {
    StateId first = 0;
    StateId first_parent = 0;
    std::uint64_t offset = 0;
  };

  std::deque<Stretch> stretches_;
  std::deque<std::uint8_t> bytes_;
};

}  // namespace simcheck::detail::explore::stateful
