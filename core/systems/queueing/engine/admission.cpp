// What a station does with an arrival: balking, then capacity, then regions. JMT asks the
// regions first.

#include <simcheck/core/systems/queueing/engine/regions.hpp>
#include <simcheck/core/systems/queueing/engine/signal_targets.hpp>
#include <simcheck/core/systems/queueing/engine/station.hpp>

namespace simcheck::queueing::detail::engine {

Element* Station::receive(Job& job) {
  const ClassState& state = classes_[job.job_class];
  ++meter(job.job_class).arrivals;
  job.attempts = 0;
  if (state.is_signal) {
    strike(job);
  } else if (!follows_jmt_ || pass_regions_first(job)) {
    balk_or_offer(job);
  }
  return nullptr;
}

void Station::readmit(Job& job) {
  if (!follows_jmt_) {
    offer(job);
  } else if (pass_regions_first(job)) {
    balk_or_offer(job);
  }
}

// A region's own queue stands between the job's last node and this one, so a job that comes from
// outside can no longer block that node.
bool Station::pass_regions_first(Job& job) {
  const bool from_outside = (regions() & ~job.regions) != 0;
  if ((regions() | job.regions) != 0 && !simulation().regions().admit(job, *this)) return false;
  if (from_outside) simulation().release(job, regions());
  return true;
}

void Station::balk_or_offer(Job& job) {
  if (classes_[job.job_class].may_balk && balks(job)) {
    lose(job, &Counts::balked, Happening::balk);
  } else {
    offer(job);
  }
}

// In JMT an arrival counts only the jobs that wait, and never balks if there are none.
bool Station::balks(const Job& job) {
  const std::size_t seen =
      follows_jmt_ ? occupancy_ - held_ - in_service_ + waiting_outside_ : occupancy_;
  if (follows_jmt_ && seen == 0) return false;
  for (const Balking& range : node().visits[job.job_class].balking) {
    if (range.least <= seen && seen <= range.most) {
      return classes_[job.job_class].balking.uniform() < range.probability;
    }
  }
  return false;
}

void Station::offer(Job& job) {
  if (!has_room(job.job_class)) {
    turn_away(job);
  } else if (regions() == 0 || simulation().regions().admit(job, *this)) {
    enter(job);
  }
}

void Station::turn_away(Job& job) {
  const Visit& visit = node().visits[job.job_class];
  const WhenFull at_origin = job.origin != nullptr
                                 ? job.origin->node().visits[job.origin_class].when_full
                                 : WhenFull::unset;
  const WhenFull rule = rule_between(at_origin, visit.when_full);
  if (is_blocking(rule)) {
    block(job, true);
  } else if (rule == WhenFull::retry &&
             (visit.max_attempts == unlimited || ++job.attempts < visit.max_attempts)) {
    send_to_orbit(job);
  } else if (rule == WhenFull::wait_outside || job.closed) {
    // A closed job gets here only if a region made it give up the server that it could have held.
    block(job, false);
  } else {
    lose(job, &Counts::dropped, Happening::drop);
  }
}

void Station::block(Job& job, bool holds_back) {
  // JMT's shared and polling servers never wait for a job to be accepted, nor does any server for a
  // job that comes straight back.
  const auto is_blocked = [this](const Station& origin) {
    const Scheduling order = origin.node().scheduling;
    return !follows_jmt_ || (&origin != this && !shares(order) && order != Scheduling::polling);
  };
  if (holds_back && job.sender != nullptr) {
    job.holds_sender = true;
    job.sender->begin_blocked_send();
  } else if (holds_back && job.origin != nullptr && is_blocked(*job.origin)) {
    job.origin->hold(job);
  } else {
    simulation().release(job, regions());
  }
  count(job);
  job.state = JobState::blocked;
  job.arrival = simulation().ticket();
  blocked_.resize(classes());
  blocked_[job.job_class].push_back(&job);
  ++waiting_outside_;
  if (follows_jmt_) start_patience(job);
  simulation().notify(Happening::block, *this, &job);
}

void Station::send_to_orbit(Job& job) {
  simulation().release(job, regions());
  uncount(job);
  job.state = JobState::orbiting;
  meter(job.job_class).orbit.add(now(), 1);
  job.timer = timer_for(*this, EventKind::retry, &job);
  simulation().schedule(job.timer, interval(classes_[job.job_class].retrial));
  simulation().notify(Happening::orbit, *this, &job);
}

// JMT lets one in whenever a server is freed, without looking at the capacity again. A station
// whose own server was blocked can thus come to hold a job more than its capacity.
bool Station::may_admit_blocked(std::size_t job_class) const {
  if (!follows_jmt_) return has_room(job_class);
  return classes_[job_class].occupancy < classes_[job_class].capacity &&
         (freed_servers_ > 0 || (held_ == 0 && occupancy_ < node().capacity));
}

// Jobs go in the order in which they were blocked, passing over the classes that are still full.
void Station::admit_blocked_jobs() {
  while (true) {
    std::deque<Job*>* earliest = nullptr;
    for (const std::size_t r : visitors_) {
      std::deque<Job*>& line = blocked_[r];
      if (line.empty() || !may_admit_blocked(r)) continue;
      if (earliest == nullptr || line.front()->arrival < earliest->front()->arrival)
        earliest = &line;
    }
    if (earliest == nullptr) return;
    Job& job = *earliest->front();
    earliest->pop_front();
    --waiting_outside_;
    --freed_servers_;
    if (follows_jmt_) {
      enter(job);
    } else {
      offer(job);
    }
  }
}

double Station::draw_patience(const Job& job) {
  Sampler& patience = classes_[job.job_class].patience;
  return patience ? interval(patience) : never;
}

void Station::start_patience(Job& job) {
  if (!classes_[job.job_class].patience || job.timer.is_set()) return;
  job.timer = timer_for(*this, EventKind::renege, &job);
  simulation().schedule(job.timer, draw_patience(job));
}

void Station::renege(Job& job) {
  if (job.state == JobState::blocked) {
    std::deque<Job*>& line = blocked_[job.job_class];
    line.erase(std::ranges::find(line, &job));
    --waiting_outside_;
  } else {
    take_out(job);
  }
  lose(job, &Counts::reneged, Happening::renege);
}

void Station::strike(Job& signal) {
  const JobClass& kind = class_of(signal);
  std::size_t left =
      kind.kind == ClassKind::catastrophe ? unlimited : number(classes_[signal.job_class].removals);
  for (; left > 0; --left) {
    Job* const victim = signal_targets_->pick(kind.removal, kind.target);
    if (victim == nullptr) break;
    take_out(*victim);
    lose(*victim, &Counts::removed, Happening::remove);
  }
  simulation().retire(signal, Happening::absorb);
}

void Station::lose(Job& job, std::uint64_t Counts::* count, Happening how) {
  ++(meter(job.job_class).*count);
  simulation().retire(job, how);
}

}  // namespace simcheck::queueing::detail::engine
