#include <simcheck/core/systems/queueing/engine/regions.hpp>

namespace simcheck::queueing::detail {
namespace {

bool has_bit(std::uint64_t bits, std::size_t position) { return ((bits >> position) & 1) != 0; }

}  // namespace

Regions::Regions(Simulation& simulation) : simulation_(&simulation) {
  for (const Region& region : simulation.layout().network().regions) {
    tallies_.push_back({&region, std::vector<std::size_t>(simulation.layout().classes().size())});
  }
}

bool Regions::Tally::has_room(std::size_t job_class) const {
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
  for (std::size_t i = 0; i < tallies_.size(); ++i) {
    if (has_bit(entering, i) && !tallies_[i].has_room(job.job_class)) return tallies_[i].region;
  }
  return nullptr;
}

bool Regions::admit(Job& job, Element& target) {
  const Region* const full = obstacle(job, target);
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
  target.count(job);
  tallies_[static_cast<std::size_t>(full - tallies_.front().region)].line.push_back(&job);
  simulation_->notify(Happening::shut_out, target, &job);
  return false;
}

void Regions::leave(Job& job, std::uint64_t kept) {
  recount(job, job.regions & kept, job.region_class);
}

void Regions::recount(Job& job, std::uint64_t regions, std::uint16_t job_class) {
  for (std::size_t i = 0; i < tallies_.size(); ++i) {
    Tally& tally = tallies_[i];
    if (has_bit(job.regions, i)) {
      --tally.jobs[job.region_class];
      --tally.total;
    }
    if (has_bit(regions, i)) {
      ++tally.jobs[job_class];
      ++tally.total;
    }
    if (has_bit(job.regions | regions, i) && !tally.line.empty()) simulation_->touch(*this);
  }
  job.regions = regions;
  job.region_class = job_class;
}

void Regions::settle() {
  for (Tally& tally : tallies_) {
    while (!tally.line.empty() && tally.has_room(tally.line.front()->job_class)) {
      Job& job = *tally.line.front();
      tally.line.pop_front();
      job.state = JobState::moving;
      job.at->readmit(job);
    }
  }
}

}  // namespace simcheck::queueing::detail
