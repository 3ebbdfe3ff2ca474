#pragma once

#include <deque>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/base/thread_pool.hpp>
#include <simcheck/core/systems/parallel/optimistic/backoff.hpp>
#include <simcheck/core/systems/parallel/optimistic/worker.hpp>
#include <simcheck/core/systems/parallel/sequential_engine.hpp>

// Parallel discrete-event simulation. A universe (universe.hpp) is a set of actors that send each
// other timestamped messages; `run_universe` runs one, and gives the same result on any number of
// threads.
//
// `deliver` runs one event: it takes a Message and the receiver's LogicalProcess, calls the user's
// `receive`, and leaves what that sent in Effects. Two engines call it. The SequentialEngine takes
// messages in timestamp order from a TimingWheel, and so defines the right result. The optimistic
// engine (optimistic/) is Time Warp: each thread has an OptimisticWorker that runs ahead on its own
// actors, rolls back when a message arrives late, and commits what global virtual time has passed.
// UniverseModel wraps the sequential engine as an ordinary model, for every other command.
namespace simcheck {
namespace detail::parallel {

inline constexpr unsigned max_threads = 256;

template <class U>
void run_in_sequence(const U& universe, InitialState<U> initial, const UniverseOptions& options,
                     UniverseOutcome<U>& outcome) {
  model::Tally ignored;
  model::Judgement judgement(ignored);
  SequentialEngine<U> engine(std::move(initial), options);
  while (engine.next() != nullptr && !judgement.failure) {
    engine.advance(universe, &judgement);
    for (const Output& output : engine.effects().notes.outputs) options.on_output(output);
  }
  std::move(engine.population()).add_to(outcome);
  outcome.failure = judgement.failure;
}

/// The order in which a thread makes a worker's moves.
template <class U>
void drive(optimistic::OptimisticWorker<U>& worker, const std::atomic<bool>& abandoned) {
  unsigned idle_turns = 0;
  while (!worker.finished() && !abandoned.load(std::memory_order_relaxed)) {
    const std::size_t batch = worker.batch();
    std::size_t moves = 0;
    for (; moves < batch && worker.can_advance(); ++moves) worker.advance();
    worker.post();
    worker.collect();
    if (worker.can_report()) worker.report();
    const bool round_closed = worker.can_commit();
    if (round_closed) worker.commit();

    idle_turns = moves > 0 || round_closed ? 0 : idle_turns + 1;
    if (idle_turns > 0) optimistic::back_off(idle_turns);
  }
}

template <class U>
void run_optimistically(const U& universe, InitialState<U> initial, const UniverseOptions& options,
                        UniverseOutcome<U>& outcome) {
  optimistic::Exchange<U> exchange(options.threads, options.on_output);
  std::deque<optimistic::OptimisticWorker<U>> workers;
  for (unsigned index = 0; index < options.threads; ++index) {
    workers.emplace_back(universe, initial, options, exchange, index);
  }
  initial = {};
  base::ThreadPool pool(options.threads);
  pool.run([&](std::size_t thread) { drive(workers[thread], pool.failed()); });
  for (optimistic::OptimisticWorker<U>& worker : workers) std::move(worker).add_to(outcome);
}

/// Gives what the universe's own code states or throws, outside any event, as a failure.
template <class Call>
std::optional<model::Failure> judged(const Call& call) {
  model::Tally ignored;
  model::Judgement judgement(ignored);
  Check check(judgement);
  try {
    call(check);
  } catch (...) {
    judgement.fail(model::current_exception_failure());
  }
  return judgement.failure;
}

}  // namespace detail::parallel

/// Runs a universe to its horizon, or to its first failure. All of the outcome but `speculation` is
/// the same on any number of threads.
template <class U>
UniverseOutcome<U> run_universe(const U& universe, const UniverseOptions& options = {}) {
  using namespace detail::parallel;
  if (options.threads > max_threads) {
    throw detail::base::UsageError(
        fmt::format("a universe runs on at most {} threads", max_threads));
  }
  UniverseOutcome<U> outcome;
  InitialState<U> initial;
  outcome.failure = judged([&](Check& check) { initial = initial_state_of(universe, check); });
  if (outcome.failure) return outcome;

  if (options.threads == 0) {
    run_in_sequence(universe, std::move(initial), options, outcome);
  } else {
    run_optimistically(universe, std::move(initial), options, outcome);
  }
  if constexpr (requires(Check& check) { universe.finish(outcome.actors, check); }) {
    if (!outcome.failure) {
      outcome.failure = judged([&](Check& check) { universe.finish(outcome.actors, check); });
    }
  }
  return outcome;
}

}  // namespace simcheck
