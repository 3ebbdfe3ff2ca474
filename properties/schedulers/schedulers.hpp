#pragma once

#include <cstdint>
#include <memory>

#include <simcheck/core/kernel/model/instance.hpp>
#include <simcheck/core/kernel/model/scheduler.hpp>

// Which enabled action a random run takes next.
//
// The kernel's own `Scheduler` picks uniformly. That soon finds races between neighbouring steps,
// but almost never holds an actor back for long. The schedulers here do. `PctScheduler` works on
// any model, from its list of enabled actions. Those in actor_schedulers.hpp work on threads and
// tasks, which tell them what each actor is about to do. A campaign calls `make_scheduler` once for
// each run, with that run's seed.
namespace simcheck::detail::schedulers {

/// `mixed` gives each run one of the others that suits the model.
enum class Strategy : std::uint8_t { mixed, uniform, pct, pos, surw };

/// Throws UsageError for `pos` or `surw` and a model that has neither threads nor tasks.
std::unique_ptr<Scheduler> make_scheduler(Strategy strategy, const model::ModelType& type,
                                          std::uint64_t seed);

}  // namespace simcheck::detail::schedulers
