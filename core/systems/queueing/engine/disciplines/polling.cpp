// One server that visits a buffer for each class in turn.

#include <simcheck/core/systems/queueing/engine/disciplines/service_groups.hpp>

namespace simcheck::queueing::detail::engine::disciplines {
namespace {

class PollingServer final : public Discipline {
 public:
  explicit PollingServer(Station& station)
      : station_(station),
        groups_(station),
        buffers_(station.classes()),
        switchover_(station.timer_for(*this, EventKind::switchover)) {
    for (std::size_t r = 0; r < buffers_.size(); ++r) {
      buffers_[r].switchovers =
          station.sampler(station.node().visits[r].switchover, r, Purpose::switchover);
    }
  }

  void add(Job& job) override { buffers_[job.job_class].jobs.push(job, earliest_first(job)); }

  void remove(Job& job) override {
    if (job.state == JobState::in_service) {
      groups_.remove(job);
    } else {
      buffers_[job.job_class].jobs.remove(job);
    }
  }

  // The server moves here and not in `dispatch`, so that it finds all that one event has brought.
  Due plan() override {
    if (!switching_ && station_.free_servers() > 0) go_on();
    return groups_.plan();
  }

  void on_timer(Timer& /*timer*/) override {
    switching_ = false;
    station_.simulation().touch(station_);
  }

 private:
  struct Buffer {
    JobHeap jobs;
    Sampler switchovers;
  };

  struct Stay {
    std::size_t found = 0;
    Ticket gate = 0;  // The jobs that were found arrived before it.
    std::size_t served = 0;
  };

  /// Starts a service or a switchover, or parks after a lap that took no time and found nothing.
  void go_on() {
    for (std::size_t looked = 0; looked < buffers_.size();) {
      Buffer& buffer = buffers_[position_];
      if (!stay_) {
        stay_ = Stay{buffer.jobs.size(), station_.simulation().ticket()};
        ++looked;
      }
      if (!buffer.jobs.empty() && may_serve(buffer.jobs)) {
        ++stay_->served;
        groups_.start(buffer.jobs.pop());
        return;
      }
      stay_.reset();
      position_ = (position_ + 1) % buffers_.size();
      // A class's switchover comes after its buffer in LINE, and before it in JMT.
      const bool on_entering = station_.simulation().layout().follows_jmt();
      Sampler& times = (on_entering ? buffers_[position_] : buffer).switchovers;
      const double length = times ? station_.interval(times) : 0;
      if (length > 0) {
        switching_ = true;
        station_.simulation().schedule(switchover_, length);
        return;
      }
    }
  }

  [[nodiscard]] bool may_serve(const JobHeap& jobs) const {
    switch (station_.node().polling) {
      case Polling::gated:
        return jobs.top().job->arrival < stay_->gate;
      case Polling::limited:
        return stay_->served < station_.node().limit;
      case Polling::decrementing:
        return jobs.size() >= stay_->found;
      case Polling::exhaustive:
        break;
    }
    return true;
  }

  Station& station_;
  ServiceGroups groups_;
  std::vector<Buffer> buffers_;
  std::size_t position_ = 0;
  std::optional<Stay> stay_;
  bool switching_ = false;
  Timer switchover_;
};

}  // namespace

std::unique_ptr<Discipline> make_polling(Station& station) {
  return std::make_unique<PollingServer>(station);
}

}  // namespace simcheck::queueing::detail::engine::disciplines
