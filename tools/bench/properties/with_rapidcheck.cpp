// The twin of with_simcheck.cpp. It prints how many numbers it was given in all.

#include <rapidcheck.h>

#include <cstdio>

#include "law.hpp"

int main() {
  std::size_t total = 0;
  const bool passed = rc::check("sum", [&total](const std::vector<int>& numbers) {
    total += numbers.size();
    return sum_is_the_same_backwards(numbers);
  });
  std::printf("%zu\n", total);
  return passed ? 0 : 1;
}
