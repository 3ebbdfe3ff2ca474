#include <simcheck/core/systems/queueing/engine/disciplines/buffered.hpp>
#include <simcheck/core/systems/queueing/engine/elements.hpp>
#include <simcheck/properties/suites/queueing/bugs.hpp>

namespace simcheck::queueing::detail::suite {

using namespace engine;
using namespace engine::disciplines;

namespace {

/// Looks for the next job to finish among all on its servers, the blocked ones too.
class FinishesBlockedJobs final : public Station {
 public:
  using Station::Station;

  void on_timer(Timer& timer) override {
    for (const Job& job : simulation().jobs()) {
      if (timer.kind != EventKind::complete || job.state != JobState::blocked || job.origin != this)
        continue;
      ++meter(job.origin_class).completions;
      simulation().notify(Happening::complete, *this, &job);
    }
    Station::on_timer(timer);
  }
};

/// A job that preempts starts at once, though no server is on duty.
class ServesWhileDown final : public Station {
 public:
  using Station::Station;

  void begin_service(Job& job) override {
    on_duty_anyway_ = is_down() && preempts(node().scheduling) && occupancy() > node().servers;
    Station::begin_service(job);
  }

  [[nodiscard]] double speed_with(std::size_t jobs, std::size_t job_class,
                                  bool down) const override {
    return Station::speed_with(jobs, job_class, down && !on_duty_anyway_);
  }

 private:
  bool on_duty_anyway_ = false;
};

/// Admits a job that can take a server, and forgets that its victim needs a place to wait.
class Overfills final : public Station {
 public:
  using Station::Station;

  [[nodiscard]] bool has_room(std::size_t job_class) const override {
    const int priority = simulation().layout().classes()[job_class].priority;
    const auto can_be_displaced = [&](const Job& job) {
      return job.at == this && job.state == JobState::in_service &&
             class_of(job).priority > priority;
    };
    return Station::has_room(job_class) ||
           (preempts(node().scheduling) &&
            std::ranges::any_of(simulation().jobs(), can_be_displaced));
  }
};

/// Removing a preempted job sets a timer for when it would have finished, which may be long past.
class TurnsClockBack final : public Station {
 public:
  using Station::Station;

  void on_timer(Timer& timer) override {
    if (&timer != &stale_) Station::on_timer(timer);
  }

 private:
  void take_out(Job& job) override {
    const bool was_preempted = job.state == JobState::waiting && job.start > job.arrival;
    if (was_preempted && job.size != Job::undrawn)
      simulation().schedule_at(stale_, job.arrived + job.size, job.start);
    Station::take_out(job);
  }

  Timer stale_ = timer_for(*this, EventKind::complete);
};

class KeepsPlacesOfRenegers final : public Station {
 public:
  using Station::Station;

  void on_timer(Timer& timer) override {
    if (timer.kind == EventKind::renege) occupy(timer.job->job_class, 1);
    Station::on_timer(timer);
  }
};

class LeavesPatienceRunning final : public Station {
 public:
  using Station::Station;

  void begin_service(Job& job) override {
    const bool was_waiting = job.timer.is_set();
    Station::begin_service(job);
    if (!was_waiting) return;
    const double patience = node().visits[job.job_class].patience.mean();
    simulation().schedule_at(job.timer, job.arrived + patience, job.arrival);
  }
};

class WantsBetterPriority final : public Preemptive {
 public:
  explicit WantsBetterPriority(Station& station)
      : Preemptive(station, {.by_priority = true, .latest_first = true}) {}

 private:
  [[nodiscard]] bool displaces(const Job& newcomer, const Job& victim) const override {
    return station_.class_of(newcomer).priority < station_.class_of(victim).priority;
  }
};

/// Orders its line by when jobs first came, so one that comes back goes to the front.
class RemembersFirstVisits final : public Buffered {
 public:
  explicit RemembersFirstVisits(Station& station) : Buffered(station, {}) {}

  void add(Job& job) override {
    const Ticket first = first_visits_.try_emplace(job.id, job.arrival).first->second;
    Buffered::add(job);
    if (job.state != JobState::waiting) return;
    line_.remove(job);
    line_.push(job, {0, static_cast<std::int64_t>(first)});
  }

 private:
  std::map<std::uint64_t, Ticket> first_visits_;
};

/// A task that comes after the quorum goes on as a job of its own.
class LetsAllThrough final : public Join {
 public:
  using Join::Join;

  Element* receive(Job& job) override {
    if (job.family != nullptr && job.family->parent == nullptr)
      simulation().account_for_task(*std::exchange(job.family, nullptr));
    return Join::receive(job);
  }
};

template <class Faulty, Scheduling Replaced>
std::unique_ptr<Discipline> replacing(Station& station) {
  if (station.node().scheduling == Replaced) return std::make_unique<Faulty>(station);
  return make_discipline(station);
}

std::unique_ptr<Element> station_with(Bug bug, Simulation& simulation, std::size_t node) {
  switch (bug) {
    case Bug::blocked_job_finishes_again:
      return std::make_unique<FinishesBlockedJobs>(simulation, node);
    case Bug::serves_while_down:
      return std::make_unique<ServesWhileDown>(simulation, node);
    case Bug::preemption_overfills:
      return std::make_unique<Overfills>(simulation, node);
    case Bug::equal_priority_waits:
      return std::make_unique<Station>(simulation, node,
                                       replacing<WantsBetterPriority, Scheduling::lcfsprprio>);
    case Bug::signal_turns_clock_back:
      return std::make_unique<TurnsClockBack>(simulation, node);
    case Bug::returning_job_keeps_its_turn:
      return std::make_unique<Station>(simulation, node,
                                       replacing<RemembersFirstVisits, Scheduling::fcfs>);
    case Bug::reneged_job_keeps_its_place:
      return std::make_unique<KeepsPlacesOfRenegers>(simulation, node);
    case Bug::patience_outlasts_the_wait:
      return std::make_unique<LeavesPatienceRunning>(simulation, node);
    default:
      return make_element(simulation, node);
  }
}

}  // namespace

ElementMaker elements_with(Bug bug) {
  return [bug](Simulation& simulation, std::size_t node) -> std::unique_ptr<Element> {
    const Node& described = simulation.layout().nodes()[node];
    if (is_station(described)) return station_with(bug, simulation, node);
    if (described.kind == NodeKind::join && bug == Bug::quorum_lets_all_through) {
      return std::make_unique<LetsAllThrough>(simulation, node);
    }
    return make_element(simulation, node);
  };
}

}  // namespace simcheck::queueing::detail::suite
