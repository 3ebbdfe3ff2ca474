#pragma once

#include <deque>
#include <span>
#include <vector>

#include <simcheck/properties/explore/distributed/peers.hpp>
#include <simcheck/properties/explore/stateful/batch.hpp>

// What passes between the processes of one search. Each owns the fingerprints that fall to its
// rank. A state stays with whoever found it, so only eight bytes go out for a candidate, and one
// bit comes back.
namespace simcheck::detail::explore::distributed {

class Exchange {
 public:
  Exchange(ranks::Ranks& peers, std::size_t shards);

  /// Sends the batches' fingerprints to their owners, and takes in those of the other ranks.
  void send_fingerprints(std::span<stateful::Batch* const> batches);

  /// What came in for one shard, to be inserted after this rank's own.
  [[nodiscard]] std::span<std::uint64_t> received(std::size_t rank, std::size_t shard) {
    return received_[(rank * shards_) + shard];
  }

  /// Tells the senders which fingerprints were new, and sifts the batches by what the owners say.
  void send_answers(std::span<stateful::Batch* const> batches);

  /// Moves blocks until every rank has about as many states to expand.
  void balance(stateful::Frontier& frontier);

  /// Moves every rank's graph to rank 0.
  void collect(stateful::WaitingGraph& graph);

 private:
  const std::vector<std::string>& exchange();

  ranks::Ranks* peers_;
  std::size_t shards_;
  std::vector<std::string> outgoing_;
  std::vector<std::string> incoming_;
  std::vector<std::vector<std::uint64_t>> received_;  // By rank, then shard.
};

}  // namespace simcheck::detail::explore::distributed
