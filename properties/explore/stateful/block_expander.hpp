#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <simcheck/properties/explore/reduction/stubborn_sets.hpp>
#include <simcheck/properties/explore/stateful/expander.hpp>
#include <simcheck/properties/explore/stateful/frontier.hpp>
#include <simcheck/properties/explore/stateful/liveness.hpp>
#include <simcheck/properties/explore/stateful/visited.hpp>

namespace simcheck::detail::explore::stateful {

/// A failure that the search met: in a step out of a state, or else in a run that ends there.
struct Violation {
  StateId state = 0;
  std::uint64_t steps = 0;
  std::optional<std::pair<std::uint32_t, std::uint16_t>> branch;
  model::Failure failure;
  SIMCHECK_FIELDS(state, steps, branch, failure)
};

/// Keeps the shorter, or else the one that it has.
void keep_shortest(std::optional<Violation>& kept, std::optional<Violation> other);

/// Which process owns a fingerprint. The lowest bits of a fingerprint give its shard, and the
/// highest its slot.
inline std::size_t rank_of(std::uint64_t fingerprint, std::size_t ranks) {
  return (((fingerprint >> 12) & 0xfffff) * ranks) >> 20;
}

/// One block on its way through a round of the search.
struct alignas(64) Batch {
  struct Candidate {
    std::uint32_t end = 0;  // Of its bytes in `states`.
    std::uint32_t owner = 0;
    std::uint32_t action = 0;
    std::uint16_t outcome = 0;
    std::uint16_t parent = 0;  // Its place in the block.
  };

  Batch(std::size_t owners, bool portable)
      : states(portable), fingerprints(owners), inserted(owners) {}

  void restart(Block next);

  /// Once `fingerprints` have been inserted, drops the candidates that are not new, and fills in
  /// the rest.
  void keep_new_states();

  Block block;

  // Successors that may be new, in the order found.
  std::vector<Candidate> candidates;
  fields::Packer states;
  std::vector<std::vector<std::uint64_t>>
      fingerprints;  // Dealt to their owners: by rank, then shard.
  std::vector<const std::uint64_t*> inserted;

  // The new ones.
  std::vector<std::uint32_t> ends;
  fields::Packer links;

  std::uint64_t transitions = 0;
  bool cut = false;  // Something lies beyond the greatest depth.
  std::optional<Violation> violation;
  WaitingGraph waiting;
};

/// One thread's part in a search: it turns blocks into candidates.
class alignas(64) BlockExpander {
 public:
  BlockExpander(const Problem& problem, const Visited& visited, std::size_t shards);

  /// What to look for in a block.
  enum class Scope : std::uint8_t {
    everything,
    last_level,  // Steps from here are too deep to count, and only show that the search is cut.
    endings,     // A step has failed already, and only a run that ends here would be shorter.
  };

  /// A worker must get its blocks in the order in which their fingerprints are inserted. The table
  /// must not change meanwhile.
  void expand(Batch& batch, Scope scope);

  [[nodiscard]] Expander& expander() { return expander_; }

 private:
  struct Source {
    std::uint16_t place = 0;
    std::uint64_t fingerprint = 0;  // Known only if the state has an unmet goal.
    Scope scope = Scope::everything;
  };

  void expand_states(Batch& batch, Scope scope);
  template <bool Plain>
  bool follow(Batch& batch, const Source& source, std::size_t action);
  void follow_reduced(Batch& batch, const Source& source);
  void follow_waiting(Batch& batch, Source source);
  void note_failure(Batch& batch, const Source& source, std::size_t action);
  void offer(Batch& batch, const Source& source, std::size_t action, std::uint64_t fingerprint);

  Expander expander_;
  const Visited* visited_;
  std::size_t shards_;
  std::size_t ranks_;
  std::optional<reduction::StubbornSets> stubborn_;

  // The fingerprints that it offered lately. Most repeats are near each other, and this stays in
  // the cache, so most never get as far as being packed or sent.
  static constexpr int recent_bits = 15;
  std::vector<std::uint64_t> recent_ = std::vector<std::uint64_t>(std::size_t{1} << recent_bits);
};

}  // namespace simcheck::detail::explore::stateful
