// The counter gives the mean length of the lists.

#include <simcheck/property.hpp>

#include "law.hpp"

SIMCHECK_PROPERTY("sum", [](simcheck::Step& step, const std::vector<int>& numbers) {
  step.count("numbers", numbers.size());
  return sum_is_the_same_backwards(numbers);
});
