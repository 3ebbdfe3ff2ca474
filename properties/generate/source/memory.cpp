#include <algorithm>

#include <simcheck/properties/generate/source/memory.hpp>

namespace simcheck::detail::generate {

std::size_t Memory::begin(Random& random, TypeKey type) {
  ++depth_;
  // One value in six: of two, that is often enough, and a long list still has mostly new ones.
  if (repeating_depth_ != 0 || values_ == 0 || random.below(6) != 0) return picks_.size();
  const Span* chosen = nullptr;
  std::uint64_t matches = 0;
  for (std::size_t i = 0; i < std::min(values_, spans_.size()); ++i) {
    if (spans_[i].type == type && random.below(++matches) == 0) chosen = &spans_[i];
  }
  if (chosen != nullptr) {
    repeating_depth_ = depth_;
    next_ = chosen->first;
    last_ = chosen->last;
    changed_ = random.below(3) == 0 ? next_ + random.below(last_ - next_) : last_;
  }
  return picks_.size();
}

void Memory::end(TypeKey type, std::size_t first_pick) {
  if (depth_-- == repeating_depth_) repeating_depth_ = next_ = last_ = 0;
  if (first_pick < picks_.size()) {
    spans_[values_++ % spans_.size()] = {type, first_pick, picks_.size()};
  }
}

void Memory::trim() {
  constexpr std::size_t most_picks = std::size_t{1} << 16;  // Half a megabyte.
  if (depth_ != 0 || picks_.size() < most_picks) return;
  picks_.clear();
  values_ = 0;
}

}  // namespace simcheck::detail::generate
