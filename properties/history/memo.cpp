#include <algorithm>
#include <utility>

#include <simcheck/properties/history/memo.hpp>

namespace simcheck::detail::history {
namespace {

bool is_subset(std::span<const std::uint64_t> part, std::span<const std::uint64_t> whole) {
  return std::ranges::equal(
      part, whole, [](std::uint64_t some, std::uint64_t all) { return (some & ~all) == 0; });
}

}  // namespace

bool Memo::add(std::uint64_t hash, std::span<const std::uint64_t> used, std::uint64_t& work) {
  std::uint32_t superseded = none;
  for (std::uint32_t entry = bucket_of(hash); entry != none; entry = older_[entry]) {
    if (hashes_[entry] != hash) continue;
    ++work;
    const auto known = std::span(sets_).subspan(entry * words_, words_);
    if (is_subset(known, used)) return false;
    if (is_subset(used, known)) superseded = entry;
  }
  if (superseded != none) {
    std::ranges::copy(used, &sets_[superseded * words_]);
    return true;
  }
  if (hashes_.size() == buckets_.size()) grow();
  older_.push_back(std::exchange(bucket_of(hash), static_cast<std::uint32_t>(hashes_.size())));
  hashes_.push_back(hash);
  sets_.insert(sets_.end(), used.begin(), used.end());
  return true;
}

void Memo::grow() {
  buckets_.assign(buckets_.size() * 2, none);
  for (std::uint32_t entry = 0; entry < hashes_.size(); ++entry) {
    older_[entry] = std::exchange(bucket_of(hashes_[entry]), entry);
  }
}

}  // namespace simcheck::detail::history
