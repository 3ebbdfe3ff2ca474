#include <algorithm>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/properties/search/learning/route.hpp>
#include <simcheck/properties/search/learning/tune.hpp>

namespace simcheck::detail::learning {

Route Router::route_of(std::uint64_t run) const {
  Random random(base::combine(seed, run));
  if (prefixes.empty() || random.below(8) >= std::uint64_t(TUNE(share, 4))) return {run};
  const Prefix& prefix = prefixes[random.below(prefixes.size())];
  // What made a prefix rare may also have led it into a dead end, so some runs leave it early.
  std::uint64_t step = prefix.steps;
  if (random.below(8) < std::uint64_t(TUNE(back, 2)))
    step -= random.below(std::min<std::uint64_t>(step, 8));

  Route route = prefix.route;
  std::erase_if(route.branches, [step](const Branch& branch) { return branch.step >= step; });
  route.branches.push_back({step, random.next(), random.below(8) < std::uint64_t(TUNE(fresh, 4))});
  // A prefix matters most for what follows it closely, so most of these runs stop soon after.
  route.last_step = random.below(8) < std::uint64_t(TUNE(probe, 7))
                        ? step + (std::uint64_t(TUNE(plen, 16)) << random.below(3))
                        : UINT64_MAX;
  return route;
}

}  // namespace simcheck::detail::learning
