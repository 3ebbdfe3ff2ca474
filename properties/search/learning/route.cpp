#include <algorithm>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/properties/search/learning/route.hpp>

namespace simcheck::detail::learning {

// The shares below were chosen from a dozen mixtures, by the events that it took to find the rarer
// planted bugs of the protocols in examples/. The differences among them were small.
Route Router::route_of(std::uint64_t run) const {
  if (seed == 0) return {.origin = run};  // A default router is for a round that learns nothing.
  Random random(base::combine(seed, run));
  // Observing a step costs about as much as taking it. In a long campaign there is less left to
  // learn, so only one run in four is observed.
  constexpr std::uint64_t always_observed = 2048;
  const bool observed = random.below(4) == 0 || run < always_observed;
  if (prefixes.empty() || random.below(2) == 0) return {.origin = run, .observed = observed};

  const Prefix& prefix = prefixes[random.below(prefixes.size())];
  // What made a prefix rare may also have led it into a dead end, so some runs leave it early.
  std::uint64_t step = prefix.steps;
  if (random.below(4) == 0) step -= random.below(std::min<std::uint64_t>(step, 8));

  Route route{
      .origin = prefix.route.origin, .branches = prefix.route.branches, .observed = observed};
  std::erase_if(route.branches, [step](const Branch& branch) { return branch.step >= step; });
  route.branches.push_back({step, random.next(), random.below(2) == 0});
  // A prefix matters most for what follows it closely, so half of these runs stop soon after.
  if (random.below(2) == 0) route.last_step = step + (std::uint64_t{32} << random.below(3));
  return route;
}

}  // namespace simcheck::detail::learning
