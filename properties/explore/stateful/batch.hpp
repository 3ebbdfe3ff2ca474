#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/model/failure.hpp>
#include <simcheck/properties/explore/stateful/liveness.hpp>
#include <simcheck/properties/explore/stateful/storage/frontier.hpp>

namespace simcheck::detail::explore::stateful {

/// A failure that the search met: in a step out of a state, or else in a run that ends there.
struct Violation {
  StateId state = 0;
  std::uint64_t steps = 0;
  std::optional<Branch> branch;
  model::Failure failure;
  SIMCHECK_FIELDS(state, steps, branch, failure)
};

/// Keeps the shorter, or else the one that it has.
void keep_shortest(std::optional<Violation>& kept, std::optional<Violation> other);

/// Which process owns a fingerprint. It uses middle bits, since the lowest give the fingerprint's
/// table and the highest its slot.
inline std::size_t rank_of(std::uint64_t fingerprint, std::size_t ranks) {
  return (((fingerprint >> 12) & 0xfffff) * ranks) >> 20;
}

/// One block on its way through a round of the search.
struct alignas(64) Batch {
  /// A successor that may be new.
  struct Candidate {
    std::uint32_t end = 0;  // Of its bytes in `states`.
    std::uint32_t owner = 0;
    std::uint32_t action = 0;
    std::uint16_t outcome = 0;
    std::uint16_t parent = 0;  // Its place in the block.
  };

  /// An owner is one shard of one rank's table. They are numbered by rank, and then by shard.
  Batch(std::size_t owners, bool portable)
      : states(portable), fingerprints(owners), identities(owners) {}

  void restart(Block next);

  /// Once the owners have zeroed the fingerprints that they knew, drops those candidates, and fills
  /// in `ends` and `links` for the rest.
  void keep_new_states();

  Block block;

  // The candidates, in the order found.
  std::vector<Candidate> candidates;
  fields::Packer states;
  std::vector<std::vector<std::uint64_t>> fingerprints;  // By owner.
  std::vector<fields::Packer> identities;                // By owner, in an exact search.

  // The new ones.
  std::vector<std::uint32_t> ends;
  fields::Packer links;

  std::uint64_t transitions = 0;
  bool cut = false;  // Something lies beyond the greatest depth.
  std::optional<Violation> violation;
  WaitingGraph waiting;

 private:
  std::vector<const std::uint64_t*> cursors_;  // Into each owner's fingerprints.
};

}  // namespace simcheck::detail::explore::stateful
