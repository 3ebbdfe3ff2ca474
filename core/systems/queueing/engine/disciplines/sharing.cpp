// PS, DPS, GPS, each also with priorities, and LPS.

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include <simcheck/core/systems/queueing/engine/disciplines/service_groups.hpp>

namespace simcheck::queueing::detail::engine::disciplines {
namespace {

class Sharing : public Discipline {
 public:
  explicit Sharing(Station& station)
      : station_(station), groups_(station), classes_(station.classes()) {
    using enum Scheduling;
    const Scheduling scheduling = station.node().scheduling;
    by_priority_ = scheduling == psprio || scheduling == dpsprio || scheduling == gpsprio;
    weighs_classes_ = scheduling == gps || scheduling == gpsprio;
    const bool weighted = weighs_classes_ || scheduling == dps || scheduling == dpsprio;
    hands_on_excess_ =
        station.simulation().layout().follows_jmt() && scheduling != ps && scheduling != lps;
    if (scheduling == lps) limit_ = station.node().limit;

    std::map<int, std::vector<ClassShare*>> by_level;
    for (const std::size_t r : station.visitors()) {
      if (weighted) classes_[r].weight = station.node().visits[r].weight;
      const int priority = by_priority_ ? station.simulation().layout().classes()[r].priority : 0;
      by_level[priority].push_back(&classes_[r]);
    }
    for (auto& [priority, level] : by_level) levels_.push_back(std::move(level));
  }

  void add(Job& job) override {
    station_.draw_size(job);
    if (sharing_ < limit_) {
      let_in(job);
      dispatch();
    } else {
      job.group = beyond_limit;
      line_.push(job, earliest_first(job));
    }
  }

  void remove(Job& job) override {
    if (job.group == beyond_limit) {
      line_.remove(job);
      return;
    }
    ClassShare& kind = classes_[job.job_class];
    if (job.state == JobState::in_service) {
      groups_.remove(job);
    } else {
      kind.unserved.remove(job);
    }
    --kind.jobs;
    --sharing_;
  }

  void dispatch() override {
    while (sharing_ < limit_ && !line_.empty()) let_in(line_.pop());
    auto capacity = static_cast<double>(station_.usable_servers());
    for (const auto& level : levels_) {
      capacity -= hands_on_excess_ ? fill(level, capacity) : divide(level, capacity);
      for (ClassShare* kind : level) {
        while (kind->share > 0 && !kind->unserved.empty()) groups_.start(kind->unserved.pop());
      }
    }
  }

  Due plan() override {
    return groups_.plan([this](std::size_t job_class) { return classes_[job_class].share; });
  }

 protected:
  [[nodiscard]] double share_of(const Job& job) const { return classes_[job.job_class].share; }

  Station& station_;

 private:
  static constexpr std::uint32_t beyond_limit = ~std::uint32_t{0};

  struct ClassShare {
    double weight = 1;
    double jobs = 0;
    double share = 0;  // Of a server, for each job.
    JobHeap unserved;  // Those that have had no share yet.
  };

  void let_in(Job& job) {
    ClassShare& kind = classes_[job.job_class];
    job.group = 0;
    kind.unserved.push(job, earliest_first(job));
    ++kind.jobs;
    ++sharing_;
  }

  /// Returns the capacity that the level takes.
  double divide(std::span<ClassShare* const> level, double capacity) {
    double jobs = 0;
    double weights = 0;
    for (const ClassShare* kind : level) {
      jobs += kind->jobs;
      weights += kind->weight * (weighs_classes_ ? std::min(kind->jobs, 1.0) : kind->jobs);
    }
    const double taken = by_priority_ ? std::min(capacity, jobs) : capacity;
    const bool uncontended = by_priority_ && sharing_ <= station_.usable_servers();
    for (ClassShare* kind : level) {
      if (kind->jobs == 0) continue;
      const double fraction = kind->weight / (weighs_classes_ ? kind->jobs * weights : weights);
      kind->share = uncontended ? 1 : std::min(1.0, taken * fraction);
    }
    return taken;
  }

  /// JMT's way: what the cap of one server cuts off a class goes to the others of its level. Once
  /// there are more jobs than servers, the best level that has jobs takes the whole capacity.
  double fill(std::span<ClassShare* const> level, double capacity) const {
    const bool uncontended = sharing_ <= station_.usable_servers();
    double jobs = 0;
    for (ClassShare* kind : level) {
      jobs += kind->jobs;
      kind->share = uncontended ? 1 : 0;
    }
    if (uncontended || jobs == 0) return 0;
    const auto is_uncapped = [](const ClassShare* kind) {
      return kind->jobs > 0 && kind->share < 1;
    };
    for (double left = capacity, divided = never; left < divided;) {
      divided = left;
      double weights = 0;
      for (const ClassShare* kind : level) {
        if (is_uncapped(kind)) weights += kind->weight * (weighs_classes_ ? 1 : kind->jobs);
      }
      for (ClassShare* kind : level) {
        if (!is_uncapped(kind)) continue;
        const double fraction = kind->weight / (weighs_classes_ ? kind->jobs * weights : weights);
        kind->share = std::min(1.0, divided * fraction);
        if (kind->share == 1) left -= kind->jobs;
      }
    }
    return capacity;
  }

  ServiceGroups groups_;
  std::vector<ClassShare> classes_;
  std::vector<std::vector<ClassShare*>> levels_;  // The best priority first.
  bool by_priority_ = false;
  bool hands_on_excess_ = false;
  bool weighs_classes_ = false;  // Rather than jobs.
  std::size_t limit_ = unlimited;
  std::size_t sharing_ = 0;
  JobHeap line_;
};

/// JMT's reneging among jobs that share. A job's patience runs down by the service that the jobs
/// which came before it receive, as if it had waited for them. It is looked at only when a job
/// arrives or is due to finish, which takes time in the number of jobs.
class ImpatientSharing final : public Sharing {
 public:
  using Sharing::Sharing;

  void add(Job& job) override {
    run_down_patience();
    patiences_.push_back({&job, station_.draw_patience(job)});
    Sharing::add(job);
  }

  void remove(Job& job) override {
    patiences_.erase(std::ranges::find(patiences_, &job, &Patience::job));
    Sharing::remove(job);
  }

  Job* finish(Job* expected) override {
    run_down_patience();
    return expected->state == JobState::in_service ? expected : nullptr;
  }

 private:
  struct Patience {
    Job* job;
    double left;
  };

  void run_down_patience() {
    const double elapsed = station_.now() - std::exchange(updated_, station_.now());
    double served_ahead = 0;
    for (std::size_t i = 0; i < patiences_.size();) {
      auto& [job, left] = patiences_[i];
      const bool is_served = job->state == JobState::in_service;
      if (is_served) left -= served_ahead;
      if (is_served && left <= 0) {
        station_.renege(*job);
        continue;
      }
      if (is_served) served_ahead += elapsed * share_of(*job);
      ++i;
    }
  }

  std::vector<Patience> patiences_;  // In order of arrival.
  double updated_ = 0;
};

}  // namespace

std::unique_ptr<Discipline> make_sharing(Station& station) {
  const auto is_impatient = [](const Visit& visit) { return static_cast<bool>(visit.patience); };
  if (station.simulation().layout().follows_jmt() &&
      std::ranges::any_of(station.node().visits, is_impatient)) {
    return std::make_unique<ImpatientSharing>(station);
  }
  return std::make_unique<Sharing>(station);
}

}  // namespace simcheck::queueing::detail::engine::disciplines
