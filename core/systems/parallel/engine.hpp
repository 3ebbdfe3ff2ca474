#pragma once

#include <deque>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/parallel/sequence.hpp>
#include <simcheck/core/systems/parallel/threads.hpp>
#include <simcheck/core/systems/parallel/worker.hpp>

namespace simcheck {
namespace detail::parallel {

template <class U>
void run_in_sequence(const U& universe, Origin<U> origin, const UniverseOptions& options,
                     UniverseOutcome<U>& outcome) {
  model::Tally ignored;
  model::Judgement judgement(ignored);
  Sequence<U> sequence(std::move(origin), options);
  while (sequence.next() != nullptr && !judgement.failure) {
    sequence.advance(universe, &judgement);
    for (const Output& output : sequence.effects().notes.outputs) options.on_output(output);
  }
  std::move(sequence.population()).add_to(outcome);
  outcome.failure = judgement.failure;
}

/// The order in which a thread makes a worker's moves.
template <class U>
void drive(OptimisticWorker<U>& worker, const std::atomic<bool>& abandoned) {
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
    if (idle_turns > 0) idle_for_a_while(idle_turns);
  }
}

template <class U>
void run_optimistically(const U& universe, Origin<U> origin, const UniverseOptions& options,
                        UniverseOutcome<U>& outcome) {
  Exchange<U> exchange(options.threads, options.on_output);
  std::deque<OptimisticWorker<U>> workers;
  for (unsigned index = 0; index < options.threads; ++index) {
    workers.emplace_back(universe, origin, options, exchange, index);
  }
  origin = {};
  run_on_threads(options.threads, [&workers](unsigned index, const std::atomic<bool>& abandoned) {
    drive(workers[index], abandoned);
  });
  for (OptimisticWorker<U>& worker : workers) std::move(worker).add_to(outcome);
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
  Origin<U> origin;
  outcome.failure = judged([&](Check& check) { origin = origin_of(universe, check); });
  if (outcome.failure) return outcome;

  if (options.threads == 0) {
    run_in_sequence(universe, std::move(origin), options, outcome);
  } else {
    run_optimistically(universe, std::move(origin), options, outcome);
  }
  if constexpr (requires(Check& check) { universe.finish(outcome.actors, check); }) {
    if (!outcome.failure) {
      outcome.failure = judged([&](Check& check) { universe.finish(outcome.actors, check); });
    }
  }
  return outcome;
}

}  // namespace simcheck
