#pragma once

#include <deque>
#include <span>
#include <vector>

#include <simcheck/properties/explore/peers.hpp>
#include <simcheck/properties/explore/worker.hpp>

// What passes between the processes of one search. Each owns the names that fall to its rank. A
// state stays with whoever found it, so only eight bytes go out for a candidate, and one bit comes
// back.
namespace simcheck::detail::explore {

class Sharing {
 public:
  Sharing(ranks::Ranks& peers, std::size_t lanes);

  /// Sends the batches' names to their owners, and takes in those of the other ranks.
  void send_names(std::span<Batch* const> batches);

  /// What came in for one lane, to be sifted after this rank's own.
  [[nodiscard]] std::span<std::uint64_t> received(std::size_t rank, std::size_t lane) {
    return received_[(rank * lanes_) + lane];
  }

  /// Tells the senders which names were new, and sifts the batches by what the owners say.
  void send_answers(std::span<Batch* const> batches);

  /// Moves blocks until every rank has about as many states to expand.
  void balance(Frontier& frontier);

  /// Moves every rank's graph to rank 0.
  void collect(WaitingGraph& graph);

 private:
  const std::vector<std::string>& exchange();

  ranks::Ranks* peers_;
  std::size_t lanes_;
  std::vector<std::string> outgoing_;
  std::vector<std::string> incoming_;
  std::vector<std::vector<std::uint64_t>> received_;  // By rank, then lane.
};

}  // namespace simcheck::detail::explore
