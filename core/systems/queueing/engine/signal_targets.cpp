#include <span>

#include <simcheck/core/systems/queueing/engine/signal_targets.hpp>

namespace simcheck::queueing::detail::engine {

void SignalTargets::add(Job& job) {
  Members& members = classes_[job.job_class];
  job.target_position = static_cast<std::uint32_t>(members.all.size());
  members.all.push_back(&job);
  members.like(job).emplace(job.arrival, &job);
}

void SignalTargets::remove(const Job& job) {
  Members& members = classes_[job.job_class];
  members.all.back()->target_position = job.target_position;
  members.all[job.target_position] = members.all.back();
  members.all.pop_back();
  members.like(job).erase(job.arrival);
}

Job* SignalTargets::pick(Removal policy, std::optional<std::size_t> target) {
  const std::span exposed = target ? std::span(classes_).subspan(*target, 1) : std::span(classes_);
  if (policy == Removal::random) {
    std::size_t total = 0;
    for (const Members& members : exposed) total += members.all.size();
    std::size_t position = stream_.below(total);
    for (const Members& members : exposed) {
      if (position < members.all.size()) return members.all[position];
      position -= members.all.size();
    }
    return nullptr;
  }
  const bool oldest = policy == Removal::fcfs;
  for (const auto group : {&Members::waiting, &Members::in_service}) {
    Job* victim = nullptr;
    for (const Members& members : exposed) {
      const ByArrival& jobs = members.*group;
      if (jobs.empty()) continue;
      Job* const job = oldest ? jobs.begin()->second : jobs.rbegin()->second;
      if (victim == nullptr || (job->arrival < victim->arrival) == oldest) victim = job;
    }
    if (victim != nullptr) return victim;
  }
  return nullptr;
}

}  // namespace simcheck::queueing::detail::engine
