#include <simcheck/core/systems/queueing/invariants.hpp>

namespace simcheck::queueing::detail {

using namespace engine;

namespace {

constexpr double rounding = 1e-9;

bool preempts_by_priority(Scheduling scheduling) {
  using enum Scheduling;
  return scheduling == fcfspr || scheduling == fcfspi || scheduling == fcfsprprio ||
         scheduling == fcfspiprio || scheduling == lcfsprprio || scheduling == lcfspiprio ||
         scheduling == srptprio;
}

bool has_setups(const Node& node) {
  return std::ranges::any_of(node.visits,
                             [](const Visit& visit) { return static_cast<bool>(visit.delay_off); });
}

}  // namespace

std::vector<Word> Invariants::names() {
  return {"time-never-falls",
          "jobs-conserved",
          "closed-population",
          "station-balance",
          "queue-length",
          "occupancy",
          "capacity",
          "blocked-only-when-full",
          "servers",
          "no-idle-server",
          "fcfs-order",
          "preemption",
          "one-completion-a-visit",
          "service-takes-time",
          "no-service-while-down",
          "only-waiting-jobs-renege"};
}

void Invariants::notice(Happening what, const Element& where, const Job* job, Check& check) {
  using enum Happening;
  const NodeKind kind = where.node().kind;
  if (what == create && job->family == nullptr && kind != NodeKind::source) {
    if (!started_ || kind == NodeKind::transition) ++placed_;
  } else if (what == enter) {
    stays_[job->id] = {where.index(), ++admissions_, where.now()};
    latest_admitted_ = job->id;
  } else if (what == start) {
    notice_start(where, *job, check);
  } else if (what == complete) {
    notice_completion(static_cast<const Station&>(where), *job, check);
  } else if (what == drop || what == balk || what == renege || what == remove || what == absorb) {
    // In JMT a job that shares a server, or was preempted, may renege too.
    const bool may_renege = !stays_[job->id].started || where.simulation().layout().follows_jmt();
    check.always("only-waiting-jobs-renege", what != renege || may_renege,
                 "job {} reneged at {} after its service had begun", job->id, where.node().name);
    stays_.erase(job->id);
    if (job->family == nullptr) ++lost_;
    if (job->family == nullptr && job->closed && kind == NodeKind::place) ++turned_to_tokens_;
  }
}

void Invariants::notice_start(const Element& where, const Job& job, Check& check) {
  Stay& stay = stays_[job.id];
  stay.started = true;
  const Scheduling scheduling = where.node().scheduling;
  if (scheduling != Scheduling::fcfs && scheduling != Scheduling::setf) return;
  for (const auto& [id, other] : stays_) {
    check.always("fcfs-order", other.node != stay.node || other.started || other.order > stay.order,
                 "job {} began service at {} before job {}, which came earlier", job.id,
                 where.node().name, id);
  }
}

void Invariants::notice_completion(const Station& where, const Job& job, Check& check) {
  const Node& node = where.node();
  const auto stay = stays_.find(job.id);
  if (!check.always("one-completion-a-visit",
                    stay != stays_.end() && stay->second.node == where.index(),
                    "job {} completed at {}, where it was not being served", job.id, node.name)) {
    return;
  }
  const double while_down =
      where.simulation().layout().speed_while_down(where.index(), job.job_class);
  check.always("no-service-while-down", !where.is_down() || while_down > 0,
               "job {} completed at {}, which is down", job.id, node.name);
  const bool may_be_fast =
      while_down > 1 || !node.load_dependence.empty() || !node.class_dependence.entries.empty();
  const double spent = where.now() - stay->second.since;
  check.always(
      "service-takes-time", may_be_fast || job.size <= spent + (rounding * (1 + where.now())),
      "job {} got service of {} in a stay of {} at {}", job.id, job.size, spent, node.name);
  stays_.erase(stay);
}

void Invariants::check(const Simulation& simulation, Check& check) {
  check.always("time-never-falls", simulation.now() >= time_, "the clock went from {} to {}", time_,
               simulation.now());
  time_ = simulation.now();
  if (simulation.overfull()) return;  // The event was cut short.

  const Layout& layout = simulation.layout();
  std::vector counts(layout.nodes().size(), std::vector<JobCounts>(layout.classes().size()));
  for (const Job& job : simulation.jobs()) {
    if (job.state == JobState::gone) continue;
    if (job.holds_server) ++counts[job.origin->index()][job.origin_class].holding;
    JobCounts& here = counts[job.at->index()][job.job_class];
    if (job.state == JobState::waiting) ++here.waiting;
    if (job.state == JobState::in_service) ++here.in_service;
    if (job.state == JobState::blocked) ++here.blocked;
    if (job.state == JobState::blocked || job.state == JobState::shut_out) ++here.outside;
    if (job.state == JobState::orbiting) ++here.orbiting;
    if (job.state == JobState::shut_out) ++here.shut_out;
    if (job.state == JobState::held_up) ++here.held_up;
  }
  started_ = true;
  for (std::size_t node = 0; node < counts.size(); ++node) {
    if (!is_station(layout.nodes()[node])) continue;
    check_station(static_cast<const Station&>(simulation.element(node)), counts[node], check);
  }
  check_population(simulation, check);
  check_preemption(simulation, check);
  check_regions(simulation, check);
  latest_admitted_ = 0;
}

void Invariants::check_population(const Simulation& simulation, Check& check) const {
  const Layout& layout = simulation.layout();
  std::uint64_t arrived = placed_;
  std::uint64_t departed = 0;
  std::int64_t population = -turned_to_tokens_;
  for (std::size_t node = 0; node < layout.nodes().size(); ++node) {
    const Node& described = layout.nodes()[node];
    for (std::size_t r = 0; r < layout.classes().size(); ++r) {
      const std::uint64_t passed = simulation.element(node).meter(r).completions;
      if (described.kind == NodeKind::source) arrived += passed;
      if (described.kind == NodeKind::sink) departed += passed;
      if (described.kind != NodeKind::place && layout.classes()[r].kind == ClassKind::closed) {
        population += static_cast<std::int64_t>(described.visits[r].initial);
      }
    }
  }
  std::uint64_t present = 0;
  std::int64_t closed = 0;
  for (const Job& job : simulation.jobs()) {
    if (job.state == JobState::gone || job.family != nullptr) continue;
    ++present;
    if (job.closed) ++closed;
  }
  check.always("jobs-conserved", arrived == departed + lost_ + present,
               "{} jobs arrived, but {} departed, {} were lost and {} are present", arrived,
               departed, lost_, present);
  check.always("closed-population", closed == population, "{} closed jobs have become {}",
               population, closed);
}

void Invariants::check_station(const Station& station, const std::vector<JobCounts>& classes,
                               Check& check) {
  const Node& node = station.node();
  JobCounts all;
  for (const std::size_t r : station.visitors()) {
    all.waiting += classes[r].waiting;
    all.in_service += classes[r].in_service;
    all.holding += classes[r].holding;
  }
  // In JMT a job that holds a server takes up no place, and each server may let in a job too many.
  const bool follows_jmt = station.simulation().layout().follows_jmt();
  const bool may_overfill = follows_jmt && station.simulation().layout().has_blocking();
  const std::size_t taken = all.inside() - (may_overfill ? all.holding : 0);
  check.always("capacity",
               taken <= node.capacity || (may_overfill && taken - node.capacity <= node.servers),
               "{} holds {} jobs, and has room for {}", node.name, all.inside(), node.capacity);
  check.always("occupancy", station.occupancy() == all.inside(),
               "{} holds {} jobs, but counts {} places as taken", node.name, all.inside(),
               station.occupancy());
  for (const std::size_t r : station.visitors()) {
    const JobCounts& here = classes[r];
    const Meter& meter = station.meter(r);
    const std::string& name = station.simulation().layout().classes()[r].name;
    const std::size_t present = here.waiting + here.in_service + here.outside;
    const std::uint64_t left =
        meter.completions + meter.dropped + meter.balked + meter.reneged + meter.removed;
    check.always("station-balance", meter.arrivals == left + present + here.orbiting,
                 "{} jobs of {} came to {}, but {} left and {} are there", meter.arrivals, name,
                 node.name, left, present + here.orbiting);
    const std::size_t queued = present + here.held_up - (follows_jmt ? here.shut_out : 0);
    check.always("queue-length", meter.jobs.value() == static_cast<double>(queued),
                 "{} has {} jobs of {}, but measures {}", node.name, queued, name,
                 meter.jobs.value());
    const std::size_t capacity = node.visits[r].capacity;
    check.always("capacity", here.inside() <= capacity,
                 "{} holds {} jobs of {}, and has room for {}", node.name, here.inside(), name,
                 capacity);
    check.always("blocked-only-when-full",
                 here.blocked == 0 || (follows_jmt && all.holding > 0) ||
                     all.inside() >= node.capacity || here.inside() >= capacity,
                 "a job of {} is blocked, though {} has room", name, node.name);
  }
  check_work(station, all, check);
}

void Invariants::check_work(const Station& station, const JobCounts& all, Check& check) {
  using enum Scheduling;
  const Node& node = station.node();
  double busy = 0;
  bool unhindered = true;
  for (const std::size_t r : station.visitors()) {
    busy += station.meter(r).busy.value();
    unhindered = unhindered && station.speed(r) > 0 &&
                 !station.simulation().layout().picks_early(station.index(), r);
  }
  const auto usable = static_cast<double>(node.servers) - static_cast<double>(all.holding);
  const bool whole_servers = !shares(node.scheduling) && node.scheduling != pas;
  const double taken = whole_servers ? static_cast<double>(all.in_service) : busy;
  check.always("servers", taken <= usable + rounding, "{} uses {} servers, and has {} to use",
               node.name, taken, usable);

  // Polling idles between buffers, and PAS has a rate of its own. With several servers, what the
  // cap on one job's speed cuts off a weighted share is not handed on.
  const bool weighted = node.scheduling >= dps && node.scheduling <= gpsprio &&
                        (node.scheduling != psprio || station.simulation().layout().follows_jmt());
  if (node.scheduling == polling || node.scheduling == pas || (weighted && node.servers > 1))
    return;
  const std::size_t jobs =
      std::min(all.waiting + all.in_service, node.scheduling == lps ? node.limit : unlimited);
  const double available =
      has_setups(node) ? static_cast<double>(station.usable_servers()) : usable;
  const double possible = std::min(static_cast<double>(jobs), available);
  check.always(
      "no-idle-server",
      (!unhindered && !whole_servers) || (unhindered ? busy : taken) >= possible - rounding,
      "{} keeps {} servers busy, and has work for {}", node.name, busy, possible);
}

void Invariants::check_preemption(const Simulation& simulation, Check& check) const {
  struct Extremes {
    const Job* best_waiting = nullptr;
    const Job* worst_served = nullptr;
  };
  const auto priority = [](const Job* job) { return job->at->class_of(*job).priority; };
  std::map<std::size_t, Extremes> stations;
  for (const Job& job : simulation.jobs()) {
    if (job.state != JobState::waiting && job.state != JobState::in_service) continue;
    if (!preempts_by_priority(job.at->node().scheduling) || has_setups(job.at->node())) continue;
    auto& [best, worst] = stations[job.at->index()];
    if (job.state == JobState::in_service && (worst == nullptr || priority(&job) > priority(worst)))
      worst = &job;
    if (job.state != JobState::waiting) continue;
    const bool ties_as_newcomer =
        best != nullptr && priority(&job) == priority(best) && job.id == latest_admitted_;
    if (best == nullptr || priority(&job) < priority(best) || ties_as_newcomer) best = &job;
  }
  for (const auto& [index, extremes] : stations) {
    const auto& [best, worst] = extremes;
    if (best == nullptr || worst == nullptr) continue;
    const Node& node = simulation.layout().nodes()[index];
    const bool wins_ties =
        best->id == latest_admitted_ &&
        (node.scheduling == Scheduling::lcfsprprio || node.scheduling == Scheduling::lcfspiprio);
    check.always(
        "preemption",
        priority(best) > priority(worst) || (priority(best) == priority(worst) && !wins_ties),
        "job {} waits at {}, and should have displaced job {}", best->id, node.name, worst->id);
  }
}

// Limits by class may be passed by a class switch inside the region, which needs no room.
void Invariants::check_regions(const Simulation& simulation, Check& check) {
  for (const Region& region : simulation.layout().network().regions) {
    std::size_t inside = 0;
    for (const std::size_t node : region.nodes)
      inside += simulation.element(node).jobs_for_routing();
    check.always("capacity", inside <= region.max_jobs,
                 "region {} holds {} jobs, and has room for {}", region.name, inside,
                 region.max_jobs);
  }
}

}  // namespace simcheck::queueing::detail
