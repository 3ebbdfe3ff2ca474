#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/queueing/engine/regions.hpp>

namespace simcheck::queueing::detail::engine {
namespace {

bool has_bit(std::uint64_t bits, std::size_t position) { return ((bits >> position) & 1) != 0; }

}  // namespace

Regions::Regions(Simulation& simulation) : simulation_(&simulation) {
  const Layout& layout = simulation.layout();
  for (const Region& region : layout.network().regions) {
    occupancies_.push_back({&region, std::vector<std::size_t>(layout.classes().size())});
    occupancies_.back().lines.resize(layout.follows_jmt() ? layout.classes().size() : 1);
  }
}

bool Regions::Occupancy::has_room(std::size_t job_class) const {
  if (total >= region->max_jobs) return false;
  return std::ranges::all_of(region->constraints, [&](const Region::Constraint& constraint) {
    double used = constraint.costs[job_class];
    for (std::size_t r = 0; r < jobs.size(); ++r) {
      used += constraint.costs[r] * static_cast<double>(jobs[r]);
    }
    // Three sizes of 0.1 must fit in 0.3.
    return used <= constraint.bound + (1e-12 * std::abs(constraint.bound));
  });
}

const Region* Regions::obstacle(const Job& job, const Element& target) const {
  const std::uint64_t entering = target.regions() & ~job.regions;
  for (std::size_t i = 0; i < occupancies_.size(); ++i) {
    if (has_bit(entering, i) && !occupancies_[i].has_room(job.job_class))
      return occupancies_[i].region;
  }
  return nullptr;
}

// JMT hands a place on as soon as it is left, so a job that leaves a region and comes straight back
// must not take it. It joins the line, with a turn of its own in case there is room for both.
const Region* Regions::make_way_for_waiting(const Job& job, const Element& target) {
  for (std::size_t i = 0; i < occupancies_.size() && &job != admitted_; ++i) {
    Occupancy& occupancy = occupancies_[i];
    if (!has_bit(target.regions() & ~job.regions, i) || occupancy.departures == 0) continue;
    if (std::ranges::count(occupancy.region->dropped_classes, job.job_class) > 0) continue;
    ++occupancy.departures;
    return occupancy.region;
  }
  return nullptr;
}

bool Regions::admit(Job& job, Element& target) {
  const Region* full = obstacle(job, target);
  if (full == nullptr && simulation_->layout().follows_jmt())
    full = make_way_for_waiting(job, target);
  if (full == nullptr) {
    // Until it reaches a station, a job may yet be blocked in the regions that it comes from.
    const std::uint64_t kept = is_station(target.node()) ? 0 : job.regions;
    recount(job, target.regions() | kept, job.job_class);
    return true;
  }
  if (std::ranges::count(full->dropped_classes, job.job_class) > 0) {
    ++target.meter(job.job_class).dropped;
    simulation_->retire(job, Happening::drop);
    return false;
  }
  simulation_->release(job, target.regions());
  job.state = JobState::shut_out;
  Occupancy& occupancy = occupancies_[static_cast<std::size_t>(full - occupancies_.front().region)];
  ++occupancy.waiting;
  if (simulation_->layout().follows_jmt()) {
    // The wait is the region's, and no part of the job's visit to the station.
    target.meter(job.job_class).outside.add(target.now(), 1);
    job.arrival = simulation_->ticket();
    occupancy.lines[job.job_class].push_back(&job);
  } else {
    target.count(job);
    occupancy.lines.front().push_back(&job);
  }
  simulation_->notify(Happening::shut_out, target, &job);
  return false;
}

void Regions::leave(Job& job, std::uint64_t kept) {
  recount(job, job.regions & kept, job.region_class);
}

void Regions::recount(Job& job, std::uint64_t regions, std::uint16_t job_class) {
  for (std::size_t i = 0; i < occupancies_.size(); ++i) {
    Occupancy& occupancy = occupancies_[i];
    if (has_bit(job.regions, i)) {
      SIMCHECK_ASSERT(occupancy.jobs[job.region_class] > 0);
      --occupancy.jobs[job.region_class];
      --occupancy.total;
    }
    if (has_bit(regions, i)) {
      ++occupancy.jobs[job_class];
      ++occupancy.total;
    }
    if (has_bit(job.regions | regions, i) && occupancy.waiting > 0) {
      const bool stays_as_it_is = has_bit(regions, i) && job_class == job.region_class;
      if (has_bit(job.regions, i) && !stays_as_it_is) ++occupancy.departures;
      simulation_->touch(*this);
    }
  }
  job.regions = regions;
  job.region_class = job_class;
}

// JMT admits one job for each that leaves: of those that fit, the oldest of the best priority.
std::list<Job*>* Regions::next_line(Occupancy& occupancy) const {
  if (simulation_->layout().follows_jmt() && occupancy.departures == 0) return nullptr;
  const auto rank = [](const std::list<Job*>& line) {
    const Job& job = *line.front();
    return std::pair(job.at->class_of(job).priority, job.arrival);
  };
  std::list<Job*>* best = nullptr;
  for (std::list<Job*>& line : occupancy.lines) {
    if (line.empty() || !occupancy.has_room(line.front()->job_class)) continue;
    if (best == nullptr || rank(line) < rank(*best)) best = &line;
  }
  return best;
}

void Regions::settle() {
  for (Occupancy& occupancy : occupancies_) {
    while (std::list<Job*>* line = next_line(occupancy)) {
      Job& job = *line->front();
      line->pop_front();
      --occupancy.waiting;
      if (simulation_->layout().follows_jmt()) {
        --occupancy.departures;
        job.at->meter(job.job_class).outside.add(simulation_->now(), -1);
      }
      job.state = JobState::moving;
      admitted_ = &job;
      job.at->readmit(job);
      admitted_ = nullptr;
    }
    occupancy.departures = 0;
  }
}

}  // namespace simcheck::queueing::detail::engine
