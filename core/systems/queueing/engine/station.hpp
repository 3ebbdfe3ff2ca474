#pragma once

#include <deque>
#include <memory>
#include <vector>

#include <simcheck/core/systems/queueing/engine/discipline.hpp>
#include <simcheck/core/systems/queueing/engine/element.hpp>

namespace simcheck::queueing::detail::engine {

class Breakdowns;
class Power;
class SignalTargets;

/// A queue or a delay. It admits jobs, keeps count and sends them on; its discipline serves them.
class Station : public Element {
 public:
  using DisciplineMaker = std::unique_ptr<Discipline> (*)(Station&);

  Station(Simulation& simulation, std::size_t index, DisciplineMaker make = make_discipline);
  ~Station() override;

  void connect() override;
  void start() override;
  Element* receive(Job& job) override;
  void readmit(Job& job) override;
  void on_timer(Timer& timer) override;
  void settle() override;

  /// Jobs that take up a place: waiting, in service, or finished and blocked.
  [[nodiscard]] std::size_t occupancy() const override { return occupancy_; }
  [[nodiscard]] std::size_t jobs_for_routing() const override {
    return follows_jmt_ ? occupancy_ - held_ : occupancy_;
  }

  /// JMT counts a blocked job at the station that it waits for, and not where it holds a server.
  [[nodiscard]] virtual bool has_room(std::size_t job_class) const {
    const std::size_t taken = follows_jmt_ ? occupancy_ - held_ + waiting_outside_ : occupancy_;
    return taken < node().capacity && classes_[job_class].occupancy < classes_[job_class].capacity;
  }

  /// A job that was blocked has moved on, and frees its server.
  void let_go(Job& job);

  // For disciplines.

  /// Those that are switched on and hold no blocked job.
  [[nodiscard]] std::size_t usable_servers() const { return node().servers - held_ - powerless_; }
  [[nodiscard]] std::size_t free_servers() const { return usable_servers() - in_service_; }
  [[nodiscard]] bool all_switched_on() const { return powerless_ == 0; }
  [[nodiscard]] bool is_down() const;

  /// The classes that can be served here.
  [[nodiscard]] const std::vector<std::uint16_t>& visitors() const { return visitors_; }

  /// What multiplies the speed of a class now.
  [[nodiscard]] double speed(std::size_t job_class) const { return classes_[job_class].speed; }

  /// The same in other circumstances, and without class dependence.
  [[nodiscard]] virtual double speed_with(std::size_t jobs, std::size_t job_class, bool down) const;

  /// How many links the class must tell apart during service, which is 1 unless it picks early.
  [[nodiscard]] std::size_t early_links(std::size_t job_class) const;

  /// Whether a job that picked this link stands still, because it leads to a full station.
  [[nodiscard]] bool is_stalled(std::size_t job_class, std::size_t link) const {
    return classes_[job_class].picks_early && leads_to_full_station(job_class, link);
  }

  /// Unless it has one.
  void draw_size(Job& job) {
    if (job.size == Job::undrawn)
      job.remaining = job.size = interval(classes_[job.job_class].service);
  }

  virtual void begin_service(Job& job);
  void suspend_service(Job& job);

  /// `never` for a class that does not renege.
  double draw_patience(const Job& job);
  void renege(Job& job);

  void set_busy(std::size_t job_class, double servers) {
    meter(job_class).busy.set(now(), servers);
  }

  /// Looks up counts of jobs by class. Throws InputError if the table lacks them.
  [[nodiscard]] const std::vector<double>& look_up(const CountTable& table,
                                                   std::vector<std::size_t> counts) const;

 protected:
  [[nodiscard]] Discipline& discipline() const { return *discipline_; }

  virtual void enter(Job& job);

  /// Takes a job out of the discipline and frees its place.
  virtual void take_out(Job& job);

  void occupy(std::size_t job_class, int change);

 private:
  struct ClassState {
    std::size_t occupancy = 0;
    std::size_t capacity = unlimited;
    double speed = 1;
    bool is_signal = false;
    bool may_balk = false;
    bool picks_early = false;
    Sampler service;
    Sampler patience;
    Sampler retrial;
    Sampler removals;
    Stream balking;
  };

  // Admission, in admission.cpp.
  bool pass_regions_first(Job& job);
  void balk_or_offer(Job& job);
  bool balks(const Job& job);
  void offer(Job& job);
  void turn_away(Job& job);
  void block(Job& job, bool holds_back);
  void send_to_orbit(Job& job);
  void admit_blocked_jobs();
  [[nodiscard]] bool may_admit_blocked(std::size_t job_class) const;
  void start_patience(Job& job);
  void strike(Job& signal);
  void lose(Job& job, std::uint64_t Counts::* count, Happening how);

  void complete(Job& job);
  void send_on(Job& job);
  [[nodiscard]] bool returns_before_dispatch(const Job& job) const;
  void hold(Job& job);
  [[nodiscard]] bool can_be_blocked(std::size_t job_class) const;
  [[nodiscard]] bool leads_to_full_station(std::size_t job_class, std::size_t link) const;
  void set_state(Job& job, JobState state);
  void update_speeds();
  [[gnu::noinline]] void touch_watchers();

  std::vector<ClassState> classes_;
  std::vector<std::uint16_t> visitors_;
  std::size_t occupancy_ = 0;
  std::size_t in_service_ = 0;
  std::size_t held_ = 0;
  std::size_t powerless_ = 0;
  std::size_t waiting_outside_ = 0;   // Jobs in `blocked_`.
  std::ptrdiff_t freed_servers_ = 0;  // Since the station last settled.
  const Job* leaving_ = nullptr;      // The job that is being sent on.
  bool follows_jmt_;
  bool sends_in_turn_;  // It is a delay that a blocked job holds up.
  bool varies_speed_;
  Timer completion_;
  std::unique_ptr<Discipline> discipline_;

  std::vector<std::deque<Job*>> blocked_;  // Elsewhere, by class. Empty until one is.
  std::vector<Station*> watchers_;         // Stations that stand still while this is full.
  std::unique_ptr<Power> power_;
  std::unique_ptr<Breakdowns> breakdowns_;
  std::unique_ptr<SignalTargets> signal_targets_;
};

}  // namespace simcheck::queueing::detail::engine
