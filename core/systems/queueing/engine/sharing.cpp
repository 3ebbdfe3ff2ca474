// PS, DPS, GPS, each also with priorities, and LPS.

#include <span>

#include <simcheck/core/systems/queueing/engine/lanes.hpp>

namespace simcheck::queueing::detail {
namespace {

class Sharing final : public Discipline {
 public:
  explicit Sharing(Station& station)
      : station_(station), lanes_(station), classes_(station.classes()) {
    using enum Scheduling;
    const Scheduling scheduling = station.node().scheduling;
    by_priority_ = scheduling == psprio || scheduling == dpsprio || scheduling == gpsprio;
    weighs_classes_ = scheduling == gps || scheduling == gpsprio;
    const bool weighted = weighs_classes_ || scheduling == dps || scheduling == dpsprio;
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
      job.lane = beyond_limit;
      line_.push(job, earliest_first(job));
    }
  }

  void remove(Job& job) override {
    if (job.lane == beyond_limit) {
      line_.remove(job);
      return;
    }
    ClassShare& kind = classes_[job.job_class];
    if (job.state == JobState::in_service) {
      lanes_.remove(job);
    } else {
      kind.unserved.remove(job);
    }
    --kind.jobs;
    --sharing_;
  }

  void dispatch() override {
    while (sharing_ < limit_ && !line_.empty()) let_in(line_.pop());
    auto capacity = static_cast<double>(station_.usable_servers());
    for (const auto& level : levels_) capacity -= divide(level, capacity);
  }

  Due plan() override {
    return lanes_.plan([this](std::size_t job_class) { return classes_[job_class].share; });
  }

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
    job.lane = 0;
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
      while (kind->share > 0 && !kind->unserved.empty()) lanes_.start(kind->unserved.pop());
    }
    return taken;
  }

  Station& station_;
  Lanes lanes_;
  std::vector<ClassShare> classes_;
  std::vector<std::vector<ClassShare*>> levels_;  // The best priority first.
  bool by_priority_ = false;
  bool weighs_classes_ = false;  // Rather than jobs.
  std::size_t limit_ = unlimited;
  std::size_t sharing_ = 0;
  JobHeap line_;
};

}  // namespace

std::unique_ptr<Discipline> make_sharing(Station& station) {
  return std::make_unique<Sharing>(station);
}

}  // namespace simcheck::queueing::detail
