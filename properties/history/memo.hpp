#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace simcheck::detail::history {

/// The positions that a search has been in. A position is a hash of the state and the required
/// calls placed, with a bit set of the optional calls used. Having used fewer is never worse.
class Memo {
 public:
  explicit Memo(std::size_t words_in_a_set) : words_(words_in_a_set), buckets_(64, none) {}

  /// Adds a position, unless one at least as good is there. Adds the entries read to `work`.
  bool add(std::uint64_t hash, std::span<const std::uint64_t> used, std::uint64_t& work);

  /// The most that it may hold while it next grows.
  [[nodiscard]] std::uint64_t peak_bytes() const {
    return 2 * hashes_.size() * ((words_ + 3) * sizeof(std::uint64_t));
  }

 private:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  std::uint32_t& bucket_of(std::uint64_t hash) { return buckets_[hash & (buckets_.size() - 1)]; }
  void grow();

  std::size_t words_;
  std::vector<std::uint32_t> buckets_;  // The newest entry of each chain.
  std::vector<std::uint32_t> older_;    // The rest are by entry.
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint64_t> sets_;
};

}  // namespace simcheck::detail::history
