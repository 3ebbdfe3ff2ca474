#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <simcheck/core/systems/queueing/engine/job.hpp>
#include <simcheck/core/systems/queueing/engine/observer.hpp>
#include <simcheck/core/systems/queueing/network/distribution.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>

// The discrete-event engine for queueing networks.
//
// A `Simulation` is one run of a `Layout`. It owns the clock, the `Calendar` of timers and the
// jobs, and has an `Element` for each node. An event is the earliest timer going off. Its owner
// moves jobs from element to element until each comes to rest, and every part that was touched on
// the way then settles: a `Station` asks its `Discipline` whom to serve and when the next service
// ends, and sets its timer. Each element keeps a `Meter` of running totals for each class, which is
// all that the estimators read. An `Observer` is told of each thing that happens, for logs, traces
// and the check of invariants.
namespace simcheck::queueing::detail::engine {

class Regions;
class Simulation;

inline constexpr std::size_t max_replications = 1'000'000;

/// The most jobs that one event may move, and the most immediate firings that may follow it.
inline constexpr std::size_t max_moves = 10'000'000;

/// Each has a substream of its own at each node and class.
enum class Purpose : std::uint8_t {
  arrival,
  service,
  routing,
  batch,
  choice,
  balking,
  patience,
  retrial,
  setup,
  delay_off,
  switchover,
  failure,
  repair,
  removal,
};

using ElementMaker = std::function<std::unique_ptr<Element>(Simulation&, std::size_t node)>;

/// The element for a node's kind.
std::unique_ptr<Element> make_element(Simulation& simulation, std::size_t node);

/// One run of a network. It keeps the clock and moves jobs; its elements decide all else.
class Simulation {
 public:
  struct Settings {
    std::uint64_t seed = 0;
    std::size_t replication = 0;
    double slot = 0;  // 0 for continuous time.
    std::size_t max_jobs = 1'000'000;
    Observer* observer = nullptr;
    ElementMaker make = make_element;
  };

  /// The layout must be valid, and outlive the simulation.
  Simulation(const Layout& layout, Settings settings);
  ~Simulation();

  /// Places the initial jobs and sets the first timers.
  void start();

  /// Takes the next event. Requires `can_step()`. Throws InputError if the network cannot go on.
  void step();
  [[nodiscard]] bool can_step() const { return !calendar_.empty() && !overfull_; }

  [[nodiscard]] double now() const { return now_; }
  [[nodiscard]] std::uint64_t completions() const { return completions_; }
  [[nodiscard]] bool overfull() const { return overfull_; }
  [[nodiscard]] const Layout& layout() const { return *layout_; }
  [[nodiscard]] double slot() const { return settings_.slot; }
  [[nodiscard]] const Calendar& calendar() const { return calendar_; }
  [[nodiscard]] Element& element(std::size_t node) const { return *elements_[node]; }
  [[nodiscard]] Regions& regions() const { return *regions_; }

  /// Those whose state is `gone` included.
  [[nodiscard]] const std::deque<Job>& jobs() const { return jobs_.all(); }

  // The rest is for elements.

  [[nodiscard]] Stream stream(std::size_t node, std::size_t job_class, Purpose purpose) const;

  Ticket ticket() { return ++tickets_; }
  void schedule(Timer& timer, double delay) { calendar_.set(timer, now_ + delay, ticket()); }
  void schedule_at(Timer& timer, double time, Ticket order) { calendar_.set(timer, time, order); }
  void cancel(Timer& timer) { calendar_.cancel(timer); }

  /// Has the part settle before this event ends.
  void touch(Part& part) {
    if (!std::exchange(part.touched, true)) touched_.push_back(&part);
  }

  void notify(Happening what, const Element& where, const Job* job = nullptr) const {
    if (settings_.observer != nullptr) [[unlikely]] {
      settings_.observer->notice(what, where, job);
    }
  }

  void count_completion() { ++completions_; }

  /// Jobs and tokens both count towards the limit.
  void count_occupants(std::int64_t change) {
    occupants_ += static_cast<std::size_t>(change);
    if (occupants_ > settings_.max_jobs) overfull_ = true;
  }

  /// With a family, it is one of its tasks.
  Job& create_job(Element& where, std::size_t job_class, Family* family = nullptr);
  Family& create_family(Job& parent, std::size_t fork);

  /// Takes a job from `to` onwards until it comes to rest. Null means that it has already.
  void move(Job& job, Element* to);

  /// The same, but after the job that is moving now.
  void move_later(Job& job, Element* to);

  /// Ends a job, which must be in no line and have no timer set. If it is a task, and its forked
  /// job can now never be joined, that ends too.
  void retire(Job& job, Happening how);

  /// A task has reached a join or its end. Returns its parent if that now has to end.
  Job* account_for_task(Family& family);

  /// Lets go of the server or sender that a job holds, and of the regions that are not among
  /// `kept`.
  void release(Job& job, std::uint64_t kept = 0) {
    if (job.holds_server || job.sender != nullptr || (job.regions & ~kept) != 0) [[unlikely]] {
      release_holds(job, kept);
    }
    job.origin = nullptr;
  }

  /// How many nodes the jobs have reached so far in this event.
  [[nodiscard]] std::size_t moves() const { return moves_; }

  /// Stops the run if one event has done too much to be anything but a loop.
  void count_move(const Element& at);

 private:
  void settle();
  void destroy(Job& job, Happening how);
  [[gnu::noinline]] void release_holds(Job& job, std::uint64_t kept);

  const Layout* layout_;
  Settings settings_;
  Stream first_stream_;
  Calendar calendar_;
  double now_ = 0;
  Ticket tickets_ = 0;
  std::uint64_t last_id_ = 0;
  std::uint64_t completions_ = 0;
  std::size_t occupants_ = 0;
  bool overfull_ = false;

  Pool<Job> jobs_;
  Pool<Family> families_;
  std::vector<std::unique_ptr<Element>> elements_;
  std::unique_ptr<Regions> regions_;

  // What is left of the present event.
  std::deque<std::pair<Job*, Element*>> travellers_;
  std::vector<Part*> touched_;
  std::size_t moves_ = 0;
};

}  // namespace simcheck::queueing::detail::engine
