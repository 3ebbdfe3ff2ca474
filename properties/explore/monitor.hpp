#pragma once

#include <cstdint>
#include <optional>

#include <simcheck/core/kernel/run/run.hpp>
#include <simcheck/properties/explore/explore.hpp>

namespace simcheck::detail::process {
class Journal;
class WorkerSide;
}  // namespace simcheck::detail::process

namespace simcheck::detail::explore {

/// Where a search has got to. On one thread, the same search always passes the same positions.
struct Position {
  enum class In : std::uint8_t { neither, run, state };

  In in = In::neither;
  bool vetting = false;      // The run is one of those that vet a field list.
  bool journalled = false;   // The run's steps are in the journal.
  bool threaded = false;     // The search has used more than one thread.
  std::uint64_t run = 0;     // Runs from the start are numbered from 1.
  std::uint64_t search = 0;  // So are stateful searches, since there may be several.
  std::uint64_t state = 0;

  Progress progress;
  bool shortest = false;  // A failure here would be a shortest one.
};

/// What a supervisor wants of a search that it repeats after a death.
struct Orders {
  std::optional<Position> suspect;  // Keep a journal there.
  bool skip_vetting = false;
  bool hunt_leaks = false;  // Look for a leak after each run and each state.
};

/// Keeps the process that watches a search informed of where it is. See supervisor.hpp.
class Monitor {
 public:
  /// For a search that nobody watches.
  Monitor() = default;
  /// `position` is in memory that outlives this process.
  Monitor(process::WorkerSide& worker, process::Journal& journal, Position& position,
          Orders orders);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor() = default;

  /// Completes the options of a run that is about to start.
  run::RunOptions next_run(const run::Setup& setup, run::RunOptions options = {});
  void set_vetting(bool vetting) { position_->vetting = vetting; }
  /// From now on the search does its own work, until the next run or state.
  void leave_model();

  void note_progress(const Progress& progress, bool shortest = false) {
    position_->progress = progress;
    position_->shortest = shortest;
  }

  void begin_search();
  /// Only the first thread says which state it is at.
  void enter_state(std::uint64_t state) {
    if (orders_.hunt_leaks) [[unlikely]] {
      leave_model();
    }
    position_->state = state;
    position_->in = Position::In::state;
  }

  /// The state at which an earlier attempt at this same search died.
  [[nodiscard]] std::optional<std::uint64_t> suspect_state() const;
  /// From now on every run keeps a journal.
  void journal_every_run() { journals_all_ = true; }

  /// That of the first thread.
  [[nodiscard]] model::Heartbeat& heartbeat() const { return *heartbeat_; }
  /// Has the calling thread watched. Null if nobody watches.
  model::Heartbeat* attach_thread(std::size_t thread);

  /// Call this before the search starts threads of its own, which hide those of the model.
  void before_threads();
  [[nodiscard]] bool model_started_threads() const;

  [[nodiscard]] const Orders& orders() const { return orders_; }
  [[nodiscard]] bool should_stop() const;

 private:
  process::WorkerSide* worker_ = nullptr;
  process::Journal* journal_ = nullptr;
  Position own_position_;
  Position* position_ = &own_position_;
  model::Heartbeat own_heartbeat_ = 0;
  model::Heartbeat* heartbeat_ = &own_heartbeat_;
  Orders orders_;
  bool journals_all_ = false;
  std::optional<bool> model_started_threads_;  // Set once it can no longer be found out.
};

}  // namespace simcheck::detail::explore
