#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include <simcheck/properties/explore/stateful/storage/trail.hpp>

namespace simcheck::detail::explore::stateful {

/// Packed states of one depth with consecutive ids: the unit of work for a thread.
struct Block {
  StateId first = 0;
  std::uint64_t depth = 0;
  std::uint32_t count = 0;
  std::vector<std::uint8_t> bytes;
};

/// States that wait to be expanded.
class Frontier {
 public:
  /// Adds states, each of which ends at the matching offset of `ends`. A block takes at most
  /// `most_states`, and fewer if they are large.
  void pour(StateId first, std::uint64_t depth, fields::Bytes bytes,
            std::span<const std::uint32_t> ends, std::size_t most_states);

  void push_back(Block block);
  Block pop_front();
  Block pop_back();

  [[nodiscard]] bool empty() const { return blocks_.empty(); }
  [[nodiscard]] std::uint64_t states() const { return states_; }

 private:
  std::deque<Block> blocks_;
  std::uint64_t states_ = 0;
};

}  // namespace simcheck::detail::explore::stateful
