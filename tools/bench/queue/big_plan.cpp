// Prints a plan of a million jobs with random 64-bit ids and ticks in no order, at a load of 0.9.

#include <fmt/format.h>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/core/systems/queue/formats.hpp>

int main() {
  namespace simlab = simcheck::detail::simlab;
  constexpr std::size_t jobs = 1'000'000;
  constexpr simlab::Tick mean_gap = 1000;
  simcheck::Random random(1);
  simlab::Plan plan{{1, 1, 1799}};
  while (plan.jobs.size() < jobs)
    plan.jobs.push_back({random.below(jobs * mean_gap), random.next()});
  fmt::print("{}", simlab::write_plan(plan));
}
