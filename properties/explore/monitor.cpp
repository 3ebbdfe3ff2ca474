#include <simcheck/properties/explore/monitor.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/properties/search/process/worker_side.hpp>

namespace simcheck::detail::explore {

Monitor::Monitor(process::WorkerSide& worker, process::Journal& journal, Position& position,
                 Orders orders)
    : worker_(&worker),
      journal_(&journal),
      position_(&position),
      heartbeat_(&worker.attach_thread(0)),
      orders_(orders) {}

run::RunOptions Monitor::next_run(const run::Setup& setup, run::RunOptions options) {
  if (worker_ == nullptr) return options;
  leave_model();
  ++position_->run;
  position_->in = Position::In::run;
  options.heartbeat = heartbeat_;
  const std::optional<Position>& suspect = orders_.suspect;
  position_->journalled = journals_all_ || (suspect && suspect->in == Position::In::run &&
                                            suspect->run == position_->run);
  if (position_->journalled) {
    journal_->begin(setup);
    options.recording = true;
    options.watchers.push_back(journal_);
  }
  return options;
}

void Monitor::leave_model() {
  if (orders_.hunt_leaks && (position_->journalled || process::heap_has_grown())) {
    worker_->check_for_leaks();
  }
  position_->in = Position::In::neither;
  position_->journalled = false;
}

void Monitor::begin_search() {
  leave_model();
  ++position_->search;
}

std::optional<std::uint64_t> Monitor::suspect_state() const {
  const std::optional<Position>& suspect = orders_.suspect;
  const bool here =
      suspect && suspect->in == Position::In::state && suspect->search == position_->search;
  return here ? std::optional(suspect->state) : std::nullopt;
}

model::Heartbeat* Monitor::attach_thread(std::size_t thread) {
  return worker_ != nullptr ? &worker_->attach_thread(static_cast<unsigned>(thread)) : nullptr;
}

void Monitor::before_threads() {
  model_started_threads_ = model_started_threads();
  position_->threaded = true;
}

bool Monitor::model_started_threads() const {
  // A process that is not a worker may have had threads before the search began.
  return model_started_threads_ ? *model_started_threads_
                                : worker_ != nullptr && process::other_threads_ran();
}

bool Monitor::should_stop() const {
  return process::interrupted() || (worker_ != nullptr && worker_->should_stop());
}

}  // namespace simcheck::detail::explore
