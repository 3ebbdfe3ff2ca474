#include <algorithm>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/properties/search/learning/route.hpp>

namespace simcheck::detail::learning {

// The shares below were chosen from two dozen mixtures, by the events that it took to find the
// rarer planted bugs of the protocols in examples/.
Route Router::route_of(std::uint64_t run) const {
  if (seed == 0) return {.origin = run};  // A default router is for a round that learns nothing.
  Random random(base::combine(seed, run));
  const std::uint64_t quarter = random.below(4);
  if (prefixes.empty() || quarter == 0) {
    // Observing a step costs about as much as taking it. In a long campaign there is little left to
    // learn from purely random runs, so only one in four is observed.
    constexpr std::uint64_t always_observed = 2048;
    return {.origin = run, .observed = random.below(4) == 0 || run < always_observed};
  }
  // The empty prefix is always worth going on from.
  if (quarter == 1)
    return {.origin = run, .branches = {{0, random.next(), true}}, .observed = true};

  const Prefix& prefix = prefixes[random.below(prefixes.size())];
  // What made a prefix rare may also have led it into a dead end, so some runs leave it early.
  std::uint64_t step = prefix.steps;
  if (random.below(4) == 0) step -= random.below(std::min<std::uint64_t>(step, 8));

  Route route{.origin = prefix.route.origin, .branches = prefix.route.branches, .observed = true};
  std::erase_if(route.branches, [step](const Branch& branch) { return branch.step >= step; });
  route.branches.push_back({step, random.next(), random.below(2) == 0});
  // A prefix matters most for what follows it closely, so most of these runs stop soon after.
  if (random.below(8) != 0) route.last_step = step + (std::uint64_t{8} << random.below(3));
  return route;
}

}  // namespace simcheck::detail::learning
