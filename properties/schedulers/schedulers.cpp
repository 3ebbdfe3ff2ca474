#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/properties/schedulers/actor_schedulers.hpp>
#include <simcheck/properties/schedulers/pct.hpp>
#include <simcheck/properties/schedulers/schedulers.hpp>

namespace simcheck::detail::schedulers {
namespace {

Strategy drawn_strategy(const model::ModelType& type, std::uint64_t seed) {
  using enum Strategy;
  const std::uint64_t drawn = base::scramble(seed);
  if (type.reports_actors) {
    // Only SURW finds the bugs that need one thread among many to go first, so it has the most
    // runs.
    constexpr Strategy shares[] = {surw, surw, surw, pos, pos, pct, pct, uniform};
    return shares[drawn % std::size(shares)];
  }
  // A model that draws its own actions knows better than priorities do which are realistic.
  const bool suits_pct = type.preemptive || !type.has_draw;
  return suits_pct && drawn % 2 == 1 ? pct : uniform;
}

}  // namespace

std::unique_ptr<Scheduler> make_scheduler(Strategy strategy, const model::ModelType& type,
                                          std::uint64_t seed) {
  if (strategy == Strategy::mixed) strategy = drawn_strategy(type, seed);
  if (strategy == Strategy::uniform) return std::make_unique<Scheduler>(seed);
  if (strategy == Strategy::pct) {
    return type.reports_actors ? make_actor_pct(seed) : std::make_unique<PctScheduler>(seed);
  }
  if (!type.reports_actors) {
    throw base::UsageError("the schedulers pos and surw are for models of threads or tasks");
  }
  return strategy == Strategy::pos ? make_pos(seed) : make_surw(seed);
}

}  // namespace simcheck::detail::schedulers
