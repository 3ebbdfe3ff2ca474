#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/properties/explore/stateful/storage/frontier.hpp>

namespace simcheck::detail::explore::stateful {

void Frontier::pour(StateId first, std::uint64_t depth, fields::Bytes bytes,
                    std::span<const std::uint32_t> ends, std::size_t most_states) {
  SIMCHECK_ASSERT(!ends.empty());
  // Large states are slow to expand, so a block of them has fewer, and threads still share a level
  // evenly.
  constexpr std::size_t block_bytes = std::size_t{8} << 10;
  const std::size_t state_bytes = (bytes.size() / ends.size()) + 1;
  const std::size_t capacity = std::clamp<std::size_t>(block_bytes / state_bytes, 1, most_states);
  states_ += ends.size();
  for (std::size_t done = 0; done < ends.size();) {
    const bool goes_on = !empty() && blocks_.back().count < capacity &&
                         blocks_.back().first + blocks_.back().count == first + done;
    if (!goes_on) {
      blocks_.push_back({first + done, depth});
      blocks_.back().bytes.reserve(capacity * state_bytes);
    }
    Block& block = blocks_.back();
    const std::size_t count = std::min(capacity - block.count, ends.size() - done);
    const std::uint8_t* const from = bytes.data() + (done == 0 ? 0 : ends[done - 1]);
    const std::uint8_t* const to = bytes.data() + ends[done + count - 1];
    // An exact fit, since doubling would waste much of the frontier's memory.
    block.bytes.reserve(block.bytes.size() + static_cast<std::size_t>(to - from));
    block.bytes.insert(block.bytes.end(), from, to);
    block.count += static_cast<std::uint32_t>(count);
    done += count;
  }
}

void Frontier::push_back(Block block) {
  states_ += block.count;
  blocks_.push_back(std::move(block));
}

Block Frontier::pop_front() {
  SIMCHECK_ASSERT(!empty());
  Block block = std::move(blocks_.front());
  blocks_.pop_front();
  states_ -= block.count;
  return block;
}

Block Frontier::pop_back() {
  SIMCHECK_ASSERT(!empty());
  Block block = std::move(blocks_.back());
  blocks_.pop_back();
  states_ -= block.count;
  return block;
}

}  // namespace simcheck::detail::explore::stateful
