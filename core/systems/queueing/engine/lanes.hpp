#pragma once

#include <vector>

#include <simcheck/core/systems/queueing/engine/station.hpp>

namespace simcheck::queueing::detail {

/// The jobs in service at a station, and their progress.
///
/// Jobs that must go at the same speed share a lane: there is one for each class, or for each of
/// its links if it picks early. A lane measures the work that a job in it has received since some
/// origin, and each job finishes at a fixed reading. A change of speed thus touches no job.
class Lanes {
 public:
  explicit Lanes(Station& station) : station_(&station), first_lane_(station.classes()) {
    for (const std::uint16_t r : station.visitors()) {
      first_lane_[r] = static_cast<std::uint32_t>(lanes_.size());
      for (std::size_t link = 0; link < station.early_links(r); ++link) {
        lanes_.push_back(
            {.job_class = r, .link = link, .last_of_class = link + 1 == station.early_links(r)});
      }
    }
  }

  void start(Job& job) {
    station_->begin_service(job);
    station_->draw_size(job);
    job.lane = first_lane_[job.job_class] + (job.link == Job::unpicked ? 0 : job.link);
    Lane& lane = lanes_[job.lane];
    // At speed 1 the reading is then the time itself, and a job ends at exactly now + size.
    if (lane.jobs.empty()) lane.offset = 0;
    const double finish = lane.reading(station_->now()) + job.remaining;
    lane.jobs.push(job, {finish, static_cast<std::int64_t>(job.start)});
  }

  void remove(const Job& job) { lanes_[job.lane].jobs.remove(job); }

  [[nodiscard]] double remaining(const Job& job) const {
    const Lane& lane = lanes_[job.lane];
    return std::max(lane.jobs[job.heap_position].rank.key - lane.reading(station_->now()), 0.0);
  }

  template <class Visitor>
  void for_each_job(const Visitor& visit) const {
    for (const Lane& lane : lanes_) {
      for (const JobHeap::Entry& entry : lane.jobs) visit(*entry.job);
    }
  }

  /// `share_of(job_class)` is the part of a server that each of its jobs gets.
  template <class Share>
  Due plan(const Share& share_of) {
    Due due;
    double busy = 0;
    for (Lane& lane : lanes_) {
      if (!lane.jobs.empty()) busy += plan_lane(lane, share_of(lane.job_class), due);
      if (lane.last_of_class) station_->set_busy(lane.job_class, std::exchange(busy, 0));
    }
    return due;
  }

  /// Each job has a whole server.
  Due plan() {
    return plan([](std::size_t /*job_class*/) { return 1.0; });
  }

 private:
  struct Lane {
    std::size_t job_class = 0;
    std::size_t link = 0;
    bool last_of_class = true;
    double speed = 1;
    double offset = 0;
    JobHeap jobs;

    [[nodiscard]] double reading(double time) const { return offset + (speed * time); }
  };

  /// Returns how many servers the lane keeps busy.
  double plan_lane(Lane& lane, double share, Due& due) const {
    const bool stalled = station_->is_stalled(lane.job_class, lane.link);
    const double speed = stalled ? 0 : share * station_->speed(lane.job_class);
    lane.offset += (lane.speed - speed) * station_->now();
    lane.speed = speed;
    if (speed == 0) return 0;
    const auto& [rank, job] = lane.jobs.top();
    const double time = (rank.key - lane.offset) / speed;
    if (time < due.time ||
        (time == due.time && due.job != nullptr && job->start < due.job->start)) {
      due = {time, job};
    }
    return share * static_cast<double>(lane.jobs.size());
  }

  Station* station_;
  std::vector<std::uint32_t> first_lane_;
  std::vector<Lane> lanes_;
};

}  // namespace simcheck::queueing::detail
