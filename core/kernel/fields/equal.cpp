#include <algorithm>
#include <unordered_map>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/fields/equal.hpp>

namespace simcheck::detail::fields {

bool can_pair_off(const std::vector<std::uint64_t>& left_hints,
                  const std::vector<std::uint64_t>& right_hints,
                  const std::function<bool(std::size_t left, std::size_t right)>& are_equal) {
  SIMCHECK_ASSERT(left_hints.size() == right_hints.size());
  std::unordered_multimap<std::uint64_t, std::size_t> unpaired;
  for (std::size_t right = 0; right < right_hints.size(); ++right) {
    unpaired.emplace(right_hints[right], right);
  }
  for (std::size_t left = 0; left < left_hints.size(); ++left) {
    const auto matches = [&](const auto& candidate) { return are_equal(left, candidate.second); };
    auto partner = unpaired.find(left_hints[left]);
    if (partner == unpaired.end() || !matches(*partner)) {
      partner = std::ranges::find_if(unpaired, matches);
    }
    if (partner == unpaired.end()) return false;
    unpaired.erase(partner);
  }
  return true;
}

}  // namespace simcheck::detail::fields
