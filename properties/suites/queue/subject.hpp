#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include <simcheck/core/systems/queue/state.hpp>

namespace simcheck::detail::simlab {

enum class Bug : std::uint8_t {
  none,
  lifo,             // Serves the newest waiting job.
  arrivals_first,   // On a tie, runs arrivals before the completion.
  unstable_order,   // Orders a tick's arrivals by id, not by submission.
  lost_job,         // Has room for two waiting jobs, and drops a third.
  skips_draw,       // Saves the draw when the bounds are equal.
  global_rng,       // Draws from a static generator.
  sorted_waiting,   // Its snapshots sort the waiting list like the register.
  forgets_rng,      // Restores everything but the generator.
  resets_sequence,  // Restores the sequence counter from the pending events.
  refusal_counts,   // A refused submission uses up a sequence number.
  registers_early,  // A submission that runs out of memory leaves its id registered.
  clears_first,     // Empties itself before it knows that a restore will succeed.
};

/// The queue under test: the real one, or the real one with a planted bug.
class Subject {
 public:
  Subject() = default;
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  virtual ~Subject() = default;

  virtual void schedule(const Job& job) = 0;
  virtual std::optional<Transition> step() = 0;
  [[nodiscard]] virtual Snapshot snapshot() const = 0;
  virtual void restore(const Snapshot& state) = 0;
};

std::unique_ptr<Subject> make_subject(Bug bug, const Config& config);

/// While it lives, one of the subjects' allocations on this thread throws std::bad_alloc.
class FailingAllocation {
 public:
  explicit FailingAllocation(std::size_t successes_first);
  FailingAllocation(const FailingAllocation&) = delete;
  FailingAllocation& operator=(const FailingAllocation&) = delete;
  ~FailingAllocation();
};

}  // namespace simcheck::detail::simlab
