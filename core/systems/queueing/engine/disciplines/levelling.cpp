// FB and LRPT. A job's level rises with service: from 0 to its size under FB, and from minus its
// size to 0 under LRPT. The lowest are served, so jobs that draw level stay together as a group.

#include <map>

#include <simcheck/core/systems/queueing/engine/station.hpp>

namespace simcheck::queueing::detail::engine::disciplines {
namespace {

class Levelling final : public Discipline {
 public:
  explicit Levelling(Station& station) : station_(station), busy_(station.classes()) {}

  void add(Job& job) override {
    station_.draw_size(job);
    rest_all();
    const bool from_zero = station_.node().scheduling == Scheduling::fb;
    Group& group = create_group(from_zero ? 0 : -job.size);
    put(job, group, earliest_first(job, from_zero ? job.size : 0));
    rest(group);
  }

  void remove(Job& job) override {
    rest_all();
    Group& group = groups_[job.group];
    group.jobs.remove(job);
    if (--group.counts[job.job_class] == 0) group.counts.erase(job.job_class);
    if (group.jobs.empty()) {
      resting_.erase(group.level);
      spare_.push_back(&group);
    }
  }

  Due plan() override {
    rest_all();
    auto capacity = static_cast<double>(station_.usable_servers());
    while (capacity > 0 && !resting_.empty()) {
      Group& group = *resting_.extract(resting_.begin()).mapped();
      const auto jobs = static_cast<double>(group.jobs.size());
      serve(group, std::min(1.0, capacity / jobs));
      capacity -= jobs;
    }
    for (const std::size_t r : station_.visitors())
      station_.set_busy(r, std::exchange(busy_[r], 0));
    return next_change();
  }

  // The level is set to just what it should be, so that jobs that tie stay tied.
  Job* finish(Job* expected) override {
    advance();
    changing_->level = expected != nullptr ? changing_->jobs.top().rank.key : caught_->level;
    return expected;
  }

 private:
  struct Group {
    std::uint32_t index = 0;
    double level = 0;
    double speed = 0;
    bool begun = false;                         // Whether its jobs have been served at all.
    JobHeap jobs;                               // By the level at which they finish.
    std::map<std::size_t, std::size_t> counts;  // By class.
  };

  Group& create_group(double level) {
    if (spare_.empty()) {
      groups_.push_back({.index = static_cast<std::uint32_t>(groups_.size())});
      spare_.push_back(&groups_.back());
    }
    Group& group = *spare_.back();
    spare_.pop_back();
    group.level = level;
    group.begun = false;
    return group;
  }

  static void put(Job& job, Group& group, Rank rank) {
    job.group = group.index;
    group.jobs.push(job, rank);
    ++group.counts[job.job_class];
  }

  void begin(Group& group) {
    if (std::exchange(group.begun, true)) return;
    for (const JobHeap::Entry& entry : group.jobs) station_.begin_service(*entry.job);
  }

  void serve(Group& group, double share) {
    begin(group);
    group.speed = share * station_.speed(station_.visitors().front());
    served_.push_back(&group);
    if (group.speed == 0) return;
    for (const auto& [job_class, jobs] : group.counts)
      busy_[job_class] += share * static_cast<double>(jobs);
  }

  void advance() {
    const double elapsed = station_.now() - std::exchange(updated_, station_.now());
    for (Group* group : served_) group->level += group->speed * elapsed;
  }

  void rest_all() {
    advance();
    for (Group* group : served_) rest(*group);
    served_.clear();
  }

  /// Merges it with any group at the same level, the smaller into the larger.
  void rest(Group& group) {
    group.speed = 0;
    const auto [entry, alone] = resting_.try_emplace(group.level, &group);
    if (alone) return;
    Group* smaller = &group;
    Group*& larger = entry->second;
    if (smaller->jobs.size() > larger->jobs.size()) std::swap(smaller, larger);
    if (smaller->begun || larger->begun) {
      begin(*smaller);
      begin(*larger);
    }
    while (!smaller->jobs.empty()) {
      const Rank rank = smaller->jobs.top().rank;
      put(smaller->jobs.pop(), *larger, rank);
    }
    smaller->counts.clear();
    spare_.push_back(smaller);
  }

  /// A job finishes, or a group catches up with the next. On a tie the job goes first.
  Due next_change() {
    Due soonest;
    for (std::size_t i = 0; i < served_.size(); ++i) {
      Group& group = *served_[i];
      if (group.speed == 0) continue;
      const auto& [rank, job] = group.jobs.top();
      const double finish = station_.now() + ((rank.key - group.level) / group.speed);
      if (finish < soonest.time || (finish == soonest.time && soonest.job == nullptr)) {
        soonest = {finish, job};
        changing_ = &group;
      }
      Group* next = resting_.empty() ? nullptr : resting_.begin()->second;
      if (i + 1 < served_.size()) next = served_[i + 1];
      if (next == nullptr || next->speed >= group.speed) continue;
      const double level =
          station_.now() + ((next->level - group.level) / (group.speed - next->speed));
      if (level < soonest.time) {
        soonest = {level, nullptr};
        changing_ = &group;
        caught_ = next;
      }
    }
    return soonest;
  }

  Station& station_;
  std::deque<Group> groups_;
  std::vector<Group*> spare_;
  std::vector<Group*> served_;  // The lowest first.
  std::map<double, Group*> resting_;
  double updated_ = 0;
  std::vector<double> busy_;

  // What is due.
  Group* changing_ = nullptr;
  Group* caught_ = nullptr;
};

}  // namespace

std::unique_ptr<Discipline> make_levelling(Station& station) {
  return std::make_unique<Levelling>(station);
}

}  // namespace simcheck::queueing::detail::engine::disciplines
