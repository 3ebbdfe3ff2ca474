#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

/// A law that holds and costs next to nothing, so that the time is the tester's own.
inline bool sum_is_the_same_backwards(const std::vector<int>& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), std::int64_t{0}) ==
         std::accumulate(numbers.rbegin(), numbers.rend(), std::int64_t{0});
}
