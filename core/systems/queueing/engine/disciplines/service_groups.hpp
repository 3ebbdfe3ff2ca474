#pragma once

#include <vector>

#include <simcheck/core/systems/queueing/engine/station.hpp>

namespace simcheck::queueing::detail::engine::disciplines {

/// The jobs in service at a station, and their progress.
///
/// Jobs that must go at the same speed share a group: there is one for each class, or for each of
/// its links if it picks early. A group measures the work that a job in it has received since some
/// origin, and each job finishes at a fixed reading. A change of speed thus touches no job.
class ServiceGroups {
 public:
  explicit ServiceGroups(Station& station) : station_(&station), first_group_(station.classes()) {
    for (const std::uint16_t r : station.visitors()) {
      first_group_[r] = static_cast<std::uint32_t>(groups_.size());
      for (std::size_t link = 0; link < station.early_links(r); ++link) {
        groups_.push_back(
            {.job_class = r, .link = link, .last_of_class = link + 1 == station.early_links(r)});
      }
    }
  }

  void start(Job& job) {
    station_->begin_service(job);
    station_->draw_size(job);
    job.group = first_group_[job.job_class] + (job.link == Job::unpicked ? 0 : job.link);
    Group& group = groups_[job.group];
    // At speed 1 the reading is then the time itself, and a job ends at exactly now + size.
    if (group.jobs.empty()) group.offset = 0;
    const double finish = group.reading(station_->now()) + job.remaining;
    group.jobs.push(job, {finish, static_cast<std::int64_t>(job.start)});
  }

  void remove(const Job& job) { groups_[job.group].jobs.remove(job); }

  [[nodiscard]] double remaining(const Job& job) const {
    const Group& group = groups_[job.group];
    return std::max(group.jobs[job.heap_position].rank.key - group.reading(station_->now()), 0.0);
  }

  template <class Visitor>
  void for_each_job(const Visitor& visit) const {
    for (const Group& group : groups_) {
      for (const JobHeap::Entry& entry : group.jobs) visit(*entry.job);
    }
  }

  /// `share_of(job_class)` is the part of a server that each of its jobs gets.
  template <class Share>
  Due plan(const Share& share_of) {
    Due due;
    double busy = 0;
    for (Group& group : groups_) {
      if (!group.jobs.empty()) busy += plan_group(group, share_of(group.job_class), due);
      if (group.last_of_class) station_->set_busy(group.job_class, std::exchange(busy, 0));
    }
    return due;
  }

  /// Each job has a whole server.
  Due plan() {
    return plan([](std::size_t /*job_class*/) { return 1.0; });
  }

 private:
  struct Group {
    std::size_t job_class = 0;
    std::size_t link = 0;
    bool last_of_class = true;
    double speed = 1;
    double offset = 0;
    JobHeap jobs;

    [[nodiscard]] double reading(double time) const { return offset + (speed * time); }
  };

  /// Returns how many servers the group keeps busy.
  double plan_group(Group& group, double share, Due& due) const {
    const bool stalled = station_->is_stalled(group.job_class, group.link);
    const double speed = stalled ? 0 : share * station_->speed(group.job_class);
    group.offset += (group.speed - speed) * station_->now();
    group.speed = speed;
    if (speed == 0) return 0;
    const auto& [rank, job] = group.jobs.top();
    const double time = (rank.key - group.offset) / speed;
    if (time < due.time ||
        (time == due.time && due.job != nullptr && job->start < due.job->start)) {
      due = {time, job};
    }
    return share * static_cast<double>(group.jobs.size());
  }

  Station* station_;
  std::vector<std::uint32_t> first_group_;
  std::vector<Group> groups_;
};

}  // namespace simcheck::queueing::detail::engine::disciplines
