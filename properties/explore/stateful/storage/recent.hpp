#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/fields/packer.hpp>

namespace simcheck::detail::explore::stateful {

/// The states that one thread has come to lately. Most repeats are near each other, and this stays
/// in the processor's cache, so most never get as far as being packed, sent or looked up.
class RecentStates {
 public:
  explicit RecentStates(bool exact)
      : positions_(exact ? slots : 0), ring_(exact ? ring_bytes : 0) {}

  /// Remembers a state, and says whether it was remembered already.
  bool repeats(std::uint64_t fingerprint) {
    return std::exchange(fingerprints_[slot_of(fingerprint)], fingerprint) == fingerprint;
  }

  /// The same for an exact search. Two identities never differ only in their length.
  bool repeats(std::uint64_t fingerprint, fields::Bytes identity) {
    if (identity.size() > ring_bytes / 2) return false;
    std::uint64_t& position = positions_[slot_of(fingerprint)];
    if (repeats(fingerprint) && holds(position, identity)) return true;
    if (!fits(written_, identity)) written_ += ring_bytes - (written_ % ring_bytes);
    position = written_;
    std::ranges::copy(identity, &ring_[position % ring_bytes]);
    written_ += identity.size();
    return false;
  }

  void clear() { std::ranges::fill(fingerprints_, 0); }

 private:
  // The fingerprints take 256 KiB, which leaves room for the rest in a core's own cache.
  static constexpr int slot_bits = 15;
  static constexpr std::size_t slots = std::size_t{1} << slot_bits;
  static constexpr std::size_t ring_bytes = 16 * slots;

  static std::size_t slot_of(std::uint64_t fingerprint) { return fingerprint >> (64 - slot_bits); }
  static bool fits(std::uint64_t position, fields::Bytes identity) {
    return (position % ring_bytes) + identity.size() <= ring_bytes;
  }

  [[nodiscard]] bool holds(std::uint64_t position, fields::Bytes identity) const {
    const bool overwritten = written_ - position > ring_bytes;
    return !overwritten && fits(position, identity) &&
           std::equal(identity.begin(), identity.end(), &ring_[position % ring_bytes]);
  }

  std::vector<std::uint64_t> fingerprints_ = std::vector<std::uint64_t>(slots);
  std::vector<std::uint64_t> positions_;  // Where each slot's identity was written.
  std::vector<std::uint8_t> ring_;        // The latest identities, one after another.
  std::uint64_t written_ = 0;
};

}  // namespace simcheck::detail::explore::stateful
