#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include <simcheck/core/kernel/base/event_queue.hpp>
#include <simcheck/core/systems/queue/durations.hpp>
#include <simcheck/core/systems/queue/state.hpp>

namespace simcheck::detail::simlab {

/// The decisions that make the queue what it is. Its suite plants bugs by replacing one.
struct FirstComeFirstServed {
  template <class T>
  using Allocator = std::allocator<T>;
  using Order = RunsBefore;

  static bool may_join(std::size_t /*waiting*/) { return true; }
  static std::size_t next_to_serve(std::size_t /*waiting*/) { return 0; }
  static Tick duration(std::uint32_t& rng, const Config& config) {
    return draw_duration(rng, config);
  }
};

/// One server and no preemption. A call that is refused throws InputError. A call that throws,
/// be it that or std::bad_alloc, has changed nothing.
template <class Rules>
class BasicJobQueue {
 public:
  using Config = simlab::Config;
  using Snapshot = simlab::Snapshot;
  using Transition = simlab::Transition;

  explicit BasicJobQueue(const Config& config = {})
      : config_(config), rng_(starting_rng(config.seed)) {
    refuse_if(find_flaw(config));
  }

  /// These two skip validation, for what `find_flaw` has passed already.
  static BasicJobQueue from_valid(const Plan& plan) {
    BasicJobQueue queue(plan.config);
    queue.registered_.reserve(plan.jobs.size());
    queue.line_.reserve(plan.jobs.size());
    queue.events_.reserve(plan.jobs.size());
    for (const Job& job : plan.jobs) {
      queue.registered_.push_back(job.id);
      queue.push(job.tick, Event::Kind::arrival, job.id);
    }
    std::sort(queue.registered_.begin(), queue.registered_.end());
    return queue;
  }

  static BasicJobQueue from_valid(const Snapshot& state) {
    BasicJobQueue queue(state.config);
    queue.clock_ = state.clock;
    queue.rng_ = state.rng;
    queue.next_sequence_ = state.next_sequence;
    queue.registered_.assign(state.registered.begin(), state.registered.end());
    queue.line_.reserve(state.registered.size());
    queue.line_.assign(state.completed.begin(), state.completed.end());
    if (state.active) queue.line_.push_back(state.active->id);
    queue.line_.insert(queue.line_.end(), state.waiting.begin(), state.waiting.end());
    queue.completed_ = state.completed.size();
    queue.active_ = state.active;
    queue.events_.reserve(state.events.size());
    for (const Event& event : state.events) queue.events_.push(event);
    return queue;
  }

  // A copy would not have the spare capacity that `step` counts on. Restore a snapshot instead.
  BasicJobQueue(BasicJobQueue&&) noexcept = default;
  BasicJobQueue& operator=(BasicJobQueue&&) noexcept = default;

  /// Submits a job with a new id, to arrive now or later. Amortised O(log n).
  void schedule(Tick tick, JobId id) {
    const std::size_t jobs = registered_.size() + newly_registered_.size();
    refuse_if(find_flaw(Job{tick, id}, clock_, jobs));
    if (std::ranges::binary_search(registered_, id) || newly_registered_.contains(id)) {
      refuse_if(reused_id(id));
    }
    make_room(line_, jobs + 1);
    make_room(events_, events_.size() + 1);
    newly_registered_.insert(id);  // The last thing that can fail.
    push(tick, Event::Kind::arrival, id);
  }

  /// Runs the next event, if there is one. O(log n), and allocates nothing. It is refused if it
  /// would start a job that finishes after `last_tick`.
  std::optional<Transition> step() {
    if (events_.empty()) return std::nullopt;
    const Event event = events_.top();
    return Transition{event, event.kind == Event::Kind::arrival ? arrive(event) : complete(event)};
  }

  [[nodiscard]] Snapshot snapshot() const {
    Snapshot state{config_, clock_, rng_, next_sequence_, line_.size() + completed_, line_.size()};
    state.registered.resize(registered_.size() + newly_registered_.size());
    std::ranges::merge(registered_, newly_registered_, state.registered.begin());
    state.completed.assign(line_.begin(), line_.begin() + completed_);
    state.waiting.assign(line_.end() - waiting(), line_.end());
    state.active = active_;
    state.events.assign(events_.begin(), events_.end());
    std::sort(state.events.begin(), state.events.end(), RunsBefore());
    return state;
  }

  /// Replaces the configuration and the state.
  void restore(const Snapshot& snapshot) {
    refuse_if(find_flaw(snapshot));
    *this = from_valid(snapshot);
  }

  [[nodiscard]] Tick clock() const { return clock_; }

  /// Jobs that have arrived and not started.
  [[nodiscard]] std::size_t waiting() const { return line_.size() - completed_ - (busy() ? 1 : 0); }
  [[nodiscard]] bool busy() const { return active_.has_value(); }
  [[nodiscard]] std::size_t pending_events() const { return events_.size(); }

 private:
  template <class T>
  using Allocator = typename Rules::template Allocator<T>;

  static void make_room(auto& items, std::size_t count) {
    if (items.capacity() < count) items.reserve(2 * count);
  }

  void push(Tick tick, Event::Kind kind, JobId id) {
    events_.push({tick, kind, next_sequence_++, id});
  }

  std::optional<Service> arrive(const Event& event) {
    if (!busy()) {
      start(event.id, event.tick);
      line_.push_back(event.id);
      return active_;
    }
    if (Rules::may_join(waiting())) line_.push_back(event.id);
    clock_ = events_.pop().tick;
    return std::nullopt;
  }

  std::optional<Service> complete(const Event& event) {
    if (waiting() == 0) {
      active_.reset();
      clock_ = events_.pop().tick;
    } else {
      const auto first = line_.end() - waiting();
      const auto next = first + Rules::next_to_serve(waiting());
      start(*next, event.tick);
      std::rotate(first, next, next + 1);
    }
    ++completed_;
    return active_;
  }

  /// The job's completion takes the place of the event that is running. This is where a step can
  /// be refused, so it comes before the step's other changes.
  void start(JobId id, Tick now) {
    std::uint32_t rng = rng_;
    const Service service{id, now + Rules::duration(rng, config_)};
    if (service.finish > last_tick) refuse_overrun(service);
    clock_ = now;
    rng_ = rng;
    active_ = service;
    events_.replace(0, {service.finish, Event::Kind::completion, next_sequence_++, id});
  }

  Config config_;
  Tick clock_ = 0;
  std::uint32_t rng_;
  std::uint64_t next_sequence_ = 0;

  // Ids that came all at once are sorted, at a sixth of the memory that a set takes.
  std::vector<JobId, Allocator<JobId>> registered_;
  std::set<JobId, std::less<>, Allocator<JobId>> newly_registered_;

  // Jobs that have arrived: the completed, the active, the waiting. It has room for all the rest.
  std::vector<JobId, Allocator<JobId>> line_;
  std::size_t completed_ = 0;
  std::optional<Service> active_;

  base::EventQueue<Event, typename Rules::Order, Allocator<Event>> events_;
};

using JobQueue = BasicJobQueue<FirstComeFirstServed>;

}  // namespace simcheck::detail::simlab
