// What a station does with an arrival: balking, then capacity, then regions.

#include <simcheck/core/systems/queueing/engine/regions.hpp>
#include <simcheck/core/systems/queueing/engine/roster.hpp>
#include <simcheck/core/systems/queueing/engine/station.hpp>

namespace simcheck::queueing::detail {

Element* Station::receive(Job& job) {
  const ClassState& state = classes_[job.job_class];
  ++meter(job.job_class).arrivals;
  job.attempts = 0;
  if (state.is_signal) {
    strike(job);
  } else if (state.may_balk && balks(job)) {
    lose(job, &Counts::balked, Happening::balk);
  } else {
    offer(job);
  }
  return nullptr;
}

bool Station::balks(const Job& job) {
  for (const Balking& range : node().visits[job.job_class].balking) {
    if (range.least <= occupancy_ && occupancy_ <= range.most) {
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
    block(job, job.origin != nullptr);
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

void Station::block(Job& job, bool keeps_server) {
  if (keeps_server) {
    job.origin->hold(job);
  } else {
    simulation().release(job, regions());
  }
  count(job);
  job.state = JobState::blocked;
  job.arrival = simulation().ticket();
  blocked_.resize(classes());
  blocked_[job.job_class].push_back(&job);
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

// In the order in which they were blocked, passing over the classes that are still full.
void Station::admit_blocked_jobs() {
  while (true) {
    std::deque<Job*>* earliest = nullptr;
    for (const std::size_t r : visitors_) {
      std::deque<Job*>& line = blocked_[r];
      if (line.empty() || !has_room(r)) continue;
      if (earliest == nullptr || line.front()->arrival < earliest->front()->arrival)
        earliest = &line;
    }
    if (earliest == nullptr) return;
    Job& job = *earliest->front();
    earliest->pop_front();
    offer(job);
  }
}

void Station::strike(Job& signal) {
  const JobClass& kind = class_of(signal);
  std::size_t left =
      kind.kind == ClassKind::catastrophe ? unlimited : number(classes_[signal.job_class].removals);
  for (; left > 0; --left) {
    Job* const victim = roster_->pick(kind.removal, kind.target);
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

}  // namespace simcheck::queueing::detail
