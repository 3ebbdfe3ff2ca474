#pragma once

#include <list>
#include <vector>

#include <simcheck/core/systems/queueing/engine/station.hpp>

// What happens to a station's servers apart from their jobs.
namespace simcheck::queueing::detail::engine {

/// Up and down periods, which alternate whether or not there are jobs.
class Breakdowns final : public Part {
 public:
  explicit Breakdowns(Station& station);

  void start();
  void on_timer(Timer& timer) override;
  [[nodiscard]] bool is_down() const { return down_; }

 private:
  Station* station_;
  Sampler up_times_;
  Sampler down_times_;
  Timer timer_;
  bool down_ = false;
};

/// Switches idle servers off, and sets them up again for jobs that wait.
class Power final : public Part {
 public:
  explicit Power(Station& station);

  /// The latest job to arrive gives the law of a setup, and the latest to leave that of a delay.
  void note_arrival(const Job& job) { arrived_class_ = job.job_class; }
  void note_departure(const Job& job) { departed_class_ = job.job_class; }

  /// Takes the numbers of idle servers and waiting jobs once the station has dispatched.
  void settle_with(std::size_t idle, std::size_t waiting);
  void on_timer(Timer& timer) override;

  /// Servers that are off, or being set up.
  [[nodiscard]] std::size_t powerless() const { return off_ + setups_.size(); }

 private:
  struct Countdown : Timer {
    std::list<Countdown>::iterator self;
  };

  void begin(std::list<Countdown>& list, EventKind kind, double length);

  Station* station_;
  std::vector<Sampler> setup_times_;
  std::vector<Sampler> delay_times_;
  std::size_t arrived_class_ = 0;
  std::size_t departed_class_ = 0;

  std::size_t staying_on_;       // Idle without a timer, as all are at the start.
  std::list<Countdown> delays_;  // Of the other idle servers, the longest idle first.
  std::size_t off_ = 0;
  std::list<Countdown> setups_;
};

}  // namespace simcheck::queueing::detail::engine
