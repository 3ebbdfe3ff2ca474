#pragma once

#include <list>
#include <string>
#include <vector>

#include <simcheck/core/systems/queueing/engine/meter.hpp>
#include <simcheck/core/systems/queueing/engine/route.hpp>
#include <simcheck/core/systems/queueing/engine/simulation.hpp>

namespace simcheck::queueing::detail::engine {

/// A law with a stream of its own.
struct Sampler {
  explicit operator bool() const { return law != nullptr; }

  const Distribution* law = nullptr;
  Cursor cursor;
};

/// A node at run time. Each kind of node is a class that derives from this.
class Element : public Part {
 public:
  Element(Simulation& simulation, std::size_t index);

  /// Runs once all elements exist.
  virtual void connect();
  virtual void start() {}
  virtual void place_initial_jobs();

  /// Takes a job. Returns where it goes next, or null if it has come to rest or ended.
  virtual Element* receive(Job& job);

  /// Takes a job that a region has shut out until now.
  virtual void readmit(Job& job);

  /// The jobs that take up a place here.
  [[nodiscard]] virtual std::size_t occupancy() const { return held_up_.size(); }

  /// The jobs that a routing strategy sees.
  [[nodiscard]] virtual std::size_t jobs_for_routing() const { return occupancy(); }

  // A job whose `sender` this is has been blocked, or is blocked no more.
  void begin_blocked_send() { ++blocked_sends_; }
  void end_blocked_send();

  [[nodiscard]] Simulation& simulation() const { return *simulation_; }
  [[nodiscard]] double now() const { return simulation_->now(); }
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] const Node& node() const { return *node_; }
  [[nodiscard]] std::size_t classes() const { return meters_.size(); }
  [[nodiscard]] const JobClass& class_of(const Job& job) const {
    return simulation_->layout().classes()[job.job_class];
  }
  [[nodiscard]] std::uint64_t regions() const { return regions_; }
  Meter& meter(std::size_t job_class) { return meters_[job_class]; }
  [[nodiscard]] const Meter& meter(std::size_t job_class) const { return meters_[job_class]; }

  /// Starts a job's visit, for queue length and response time, unless that has been done.
  void count(Job& job) {
    if (std::exchange(job.counted, true)) return;
    job.arrived = now();
    meter(job.job_class).jobs.add(now(), 1);
  }

  void uncount(Job& job) {
    if (std::exchange(job.counted, false)) meter(job.job_class).jobs.add(now(), -1);
  }

  /// Notes a job's whole time in the network.
  void record_departure(const Job& job);

  /// For a class, a mode, or 0 for the whole node. Empty if the law is.
  [[nodiscard]] Sampler sampler(const Law& law, std::size_t job_class, Purpose purpose) const;

  /// A length of time, which in a slotted run must be a positive number of slots.
  double interval(Sampler& from) const {
    const double length = from.law->draw(from.cursor, now());
    if (simulation_->slot() > 0) [[unlikely]] {
      require_whole_slots(length);
    }
    return length;
  }

  /// A draw from a law on whole numbers, or 1 if there is no law.
  std::size_t number(Sampler& from) const;

  [[nodiscard]] Timer timer_for(Part& owner, EventKind kind, Job* job = nullptr) const {
    return {.owner = &owner, .kind = kind, .node = static_cast<std::uint16_t>(index_), .job = job};
  }

  /// Throws InputError, naming the node and the time.
  [[noreturn]] void fail(const std::string& cause) const;

 protected:
  /// The index of one of the class's links.
  std::size_t pick_link(const Job& job) {
    Route& route = routes_[job.job_class];
    return route.size() == 1 ? 0 : pick_among_several(job);
  }

  /// Gives the job the link's class, and returns where it leads.
  Element* follow(Job& job, std::size_t link) const {
    const Route::Exit& exit = routes_[job.job_class][link];
    job.job_class = exit.job_class;
    return exit.element;
  }

  Element* route(Job& job) { return follow(job, pick_link(job)); }

  [[nodiscard]] const Route& route_of(std::size_t job_class) const { return routes_[job_class]; }

  // See `Layout::blocks_senders`. An element that is held up goes on when it next settles.
  [[nodiscard]] bool has_blocked_send() const { return blocked_sends_ > 0; }
  [[nodiscard]] bool is_held_up() const { return has_blocked_send() || !held_up_.empty(); }
  void hold_up(Job& job);

  /// The oldest job that was held up, or null if there is none or it must still wait.
  Job* next_held_up();

 private:
  void require_whole_slots(double length) const;
  std::size_t pick_among_several(const Job& job);

  Simulation* simulation_;
  const Node* node_;
  std::size_t index_;
  std::uint64_t regions_;
  std::vector<Meter> meters_;
  std::vector<Route> routes_;
  std::size_t blocked_sends_ = 0;
  std::list<Job*> held_up_;
};

}  // namespace simcheck::queueing::detail::engine
