#pragma once

#include <compare>
#include <cstdint>

namespace simcheck {

/// One of several like participants, written `n1` for index 0. It has its own type so that the
/// model checker can permute it.
struct NodeId {
  std::uint32_t index = 0;

  friend constexpr auto operator<=>(NodeId, NodeId) = default;
};

}  // namespace simcheck
