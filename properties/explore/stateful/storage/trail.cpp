#include <algorithm>
#include <vector>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/properties/explore/stateful/storage/trail.hpp>

namespace simcheck::detail::explore::stateful {

void Trail::add(StateId first, StateId first_parent, fields::Bytes links) {
  SIMCHECK_ASSERT(stretches_.empty() || stretches_.back().first < first);
  stretches_.push_back({first, first_parent, bytes_.size()});
  bytes_.insert(bytes_.end(), links.data(), links.data() + links.size());
}

TrailLink Trail::link_to(StateId state) const {
  const auto after = std::ranges::upper_bound(stretches_, state, {}, &Stretch::first);
  SIMCHECK_ASSERT(after != stretches_.begin());
  const Stretch& stretch = *(after - 1);
  const std::uint64_t end = after == stretches_.end() ? bytes_.size() : after->offset;
  const std::vector<std::uint8_t> links(
      bytes_.begin() + static_cast<std::ptrdiff_t>(stretch.offset),
      bytes_.begin() + static_cast<std::ptrdiff_t>(end));
  fields::Unpacker unpacker(links.data());
  TrailLink link{stretch.first_parent};
  for (StateId id = stretch.first; id <= state; ++id) {
    link.parent += unpacker.number();
    const std::uint64_t action = unpacker.number();
    link.branch.action = static_cast<std::uint32_t>(action >> 1);
    link.branch.outcome = static_cast<std::uint16_t>((action & 1) != 0 ? unpacker.number() : 0);
  }
  return link;
}

}  // namespace simcheck::detail::explore::stateful
