#include <cstring>

#include <simcheck/properties/explore/stateful/batch.hpp>

namespace simcheck::detail::explore::stateful {

void keep_shortest(std::optional<Violation>& kept, std::optional<Violation> other) {
  if (other && (!kept || other->steps < kept->steps)) kept = std::move(other);
}

void Batch::restart(Block next) {
  block = std::move(next);
  candidates.clear();
  states.truncate();
  for (std::vector<std::uint64_t>& dealt : fingerprints) dealt.clear();
  for (fields::Packer& dealt : identities) dealt.truncate();
  transitions = 0;
  cut = false;
  violation.reset();
}

void Batch::keep_new_states() {
  cursors_.clear();
  for (const std::vector<std::uint64_t>& dealt : fingerprints) cursors_.push_back(dealt.data());
  ends.clear();
  links.truncate();

  // The new states move to the front of the same buffer.
  auto* const bytes = const_cast<std::uint8_t*>(states.bytes().data());
  std::uint32_t start = 0;
  std::uint32_t kept = 0;
  std::uint16_t parent = 0;
  for (const Candidate& candidate : candidates) {
    if (*cursors_[candidate.owner]++ != 0) {
      std::memmove(bytes + kept, bytes + start, candidate.end - start);
      kept += candidate.end - start;
      ends.push_back(kept);
      Trail::write_link(links, candidate.parent - parent, {candidate.action, candidate.outcome});
      parent = candidate.parent;
    }
    start = candidate.end;
  }
  states.truncate(kept);
}

}  // namespace simcheck::detail::explore::stateful
