#pragma once

#include <cstdint>
#include <memory>

#include <simcheck/core/kernel/model/scheduler.hpp>

// The schedulers for models of threads and tasks, which feed them through
// core/systems/scheduling/actor_scheduler.hpp.
//
// Each gives the enabled actors priorities and runs the highest, so a step costs logarithmic time
// however many actors there are. They differ in when priorities change:
//
//     PCT    at a few steps, chosen at random before the run
//     POS    whenever another actor has touched the object that this one is about to use
//     SURW   actors are held at some objects, and then let through in a uniformly random order
//
// Each run draws its scheduler's parameters from its own seed, and learns nothing from other runs.
namespace simcheck::detail::schedulers {

/// Probabilistic concurrency testing (Burckhardt and others, ASPLOS 2010).
std::unique_ptr<Scheduler> make_actor_pct(std::uint64_t seed);

/// Partial order sampling (Yuan, Yang and Gu, CAV 2018).
std::unique_ptr<Scheduler> make_pos(std::uint64_t seed);

/// After the selectively uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, ASPLOS 2025).
std::unique_ptr<Scheduler> make_surw(std::uint64_t seed);

}  // namespace simcheck::detail::schedulers
