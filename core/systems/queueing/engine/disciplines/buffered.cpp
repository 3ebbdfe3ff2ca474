#include <set>

#include <simcheck/core/systems/queueing/engine/disciplines/buffered.hpp>

namespace simcheck::queueing::detail::engine::disciplines {
namespace {

/// FCFS, SETF and INF. Jobs come in the order in which they go, so a list does for a line.
class InOrder final : public Discipline {
 public:
  explicit InOrder(Station& station) : station_(station), groups_(station) {}

  void add(Job& job) override {
    if (station_.free_servers() > 0) {
      groups_.start(job);
      return;
    }
    job.ahead = last_;
    job.behind = nullptr;
    (last_ != nullptr ? last_->behind : first_) = &job;
    last_ = &job;
  }

  void remove(Job& job) override {
    if (job.state == JobState::in_service) {
      groups_.remove(job);
    } else {
      unlink(job);
    }
  }

  void dispatch() override {
    if (can_start()) start_waiting_jobs();
  }

  Due plan() override { return groups_.plan(); }

 private:
  [[nodiscard]] bool can_start() const { return first_ != nullptr && station_.free_servers() > 0; }

  // Most dispatches start nothing, so this is kept out of that path.
  [[gnu::noinline]] void start_waiting_jobs() {
    while (can_start()) groups_.start(unlink(*first_));
  }

  Job& unlink(Job& job) {
    (job.ahead != nullptr ? job.ahead->behind : first_) = job.behind;
    (job.behind != nullptr ? job.behind->ahead : last_) = job.ahead;
    return job;
  }

  Station& station_;
  ServiceGroups groups_;
  Job* first_ = nullptr;
  Job* last_ = nullptr;
};

/// SIRO.
class RandomOrder final : public Buffered {
 public:
  explicit RandomOrder(Station& station)
      : Buffered(station, {}),
        stream_(station.simulation().stream(station.index(), 0, Purpose::choice)) {}

 private:
  Job& take_next() override {
    Job& job = *line_[stream_.below(line_.size())].job;
    line_.remove(job);
    return job;
  }

  Stream stream_;
};

/// FSP. All jobs in a PS station receive work at the same speed, so the order in which the shadow
/// will finish them is known when they arrive: that of the reading at which each is done.
class FairSojourn final : public Preemptive {
 public:
  explicit FairSojourn(Station& station) : Preemptive(station, {.key = Key::shadow}) {}

  void add(Job& job) override {
    advance_shadow();
    station_.draw_size(job);
    job.shadow_finish = reading_ + job.size;
    shadow_.emplace(job.shadow_finish, job.arrival);
    Preemptive::add(job);
  }

  Job* finish(Job* expected) override { return finished_ = expected; }

  // A job that reneges or is removed leaves the shadow too, which would otherwise fill up.
  void remove(Job& job) override {
    advance_shadow();
    if (std::exchange(finished_, nullptr) != &job) shadow_.erase({job.shadow_finish, job.arrival});
    Preemptive::remove(job);
  }

  Due plan() override {
    advance_shadow();
    down_ = station_.is_down();
    return Preemptive::plan();
  }

 private:
  void advance_shadow() {
    double elapsed = station_.now() - std::exchange(updated_, station_.now());
    while (!shadow_.empty() && elapsed > 0) {
      const double speed = shadow_speed();
      const double work = shadow_.begin()->first - reading_;
      if (work >= speed * elapsed) {
        reading_ += speed * elapsed;
        return;
      }
      if (speed > 0) elapsed -= work / speed;
      reading_ = shadow_.begin()->first;
      shadow_.erase(shadow_.begin());
    }
  }

  [[nodiscard]] double shadow_speed() const {
    const auto servers = static_cast<double>(station_.node().servers);
    return std::min(1.0, servers / static_cast<double>(shadow_.size())) *
           station_.speed_with(shadow_.size(), station_.visitors().front(), down_);
  }

  std::set<std::pair<double, Ticket>> shadow_;
  double reading_ = 0;
  double updated_ = 0;
  bool down_ = false;  // Since then.
  Job* finished_ = nullptr;
};

Buffered::Order order_of(Scheduling scheduling) {
  using enum Scheduling;
  using Key = Buffered::Key;
  switch (scheduling) {
    case lcfs:
    case lcfspr:
    case lcfspi:
      return {.latest_first = true};
    case hol:
    case fcfspr:
    case fcfspi:
    case fcfsprprio:
    case fcfspiprio:
      return {.by_priority = true};
    case lcfsprio:
    case lcfsprprio:
    case lcfspiprio:
      return {.by_priority = true, .latest_first = true};
    case sjf:
    case psjf:
      return {.key = Key::size};
    case ljf:
      return {.key = Key::size, .largest_first = true};
    case sept:
      return {.key = Key::mean};
    case lept:
      return {.key = Key::mean, .largest_first = true};
    case edd:
    case edf:
      return {.key = Key::deadline};
    case srpt:
      return {.key = Key::remaining};
    case srptprio:
      return {.key = Key::remaining, .by_priority = true};
    default:
      return {};
  }
}

}  // namespace

void Buffered::add(Job& job) {
  if (order_.key == Key::size || order_.key == Key::remaining) station_.draw_size(job);
  if (station_.free_servers() > 0 || make_way_for(job)) {
    groups_.start(job);
  } else {
    line_.push(job, rank_of(job));
  }
}

void Buffered::remove(Job& job) {
  if (job.state == JobState::in_service) {
    groups_.remove(job);
  } else {
    line_.remove(job);
  }
}

void Buffered::dispatch() {
  while (!line_.empty() && station_.free_servers() > 0) groups_.start(take_next());
}

Rank Buffered::rank_of(const Job& job) const {
  Rank rank = earliest_first(job);
  switch (order_.key) {
    case Key::none:
      break;
    case Key::size:
      rank.key = job.size;
      break;
    case Key::mean:
      rank.key = station_.node().visits[job.job_class].time.mean();
      break;
    case Key::deadline:
      rank.key = job.deadline;
      break;
    case Key::remaining:
      rank.key = job.state == JobState::in_service ? groups_.remaining(job) : job.remaining;
      break;
    case Key::shadow:
      rank.key = job.shadow_finish;
      break;
  }
  if (order_.largest_first) rank.key = -rank.key;
  if (order_.latest_first) rank.order = -rank.order;
  if (order_.by_priority) rank.priority = station_.class_of(job).priority;
  return rank;
}

bool Preemptive::make_way_for(const Job& newcomer) {
  if (!station_.all_switched_on()) return false;
  Job* victim = nullptr;
  Rank most;
  groups_.for_each_job([&](Job& job) {
    const Rank rank = exposure(job, newcomer);
    if (victim != nullptr && rank < most) return;
    victim = &job;
    most = rank;
  });
  if (victim == nullptr || !displaces(newcomer, *victim)) return false;

  victim->remaining = groups_.remaining(*victim);
  if (restarts_) victim->size = Job::undrawn;
  groups_.remove(*victim);
  station_.suspend_service(*victim);
  line_.push(*victim, rank_of(*victim));
  return true;
}

// The newcomer arrived last, so on equal keys it loses, except under LCFS, where it wins.
bool Preemptive::displaces(const Job& newcomer, const Job& victim) const {
  return rank_of(newcomer) < rank_of(victim);
}

Rank Preemptive::exposure(const Job& job, const Job& newcomer) const {
  Rank rank = rank_of(job);
  if (!order_.by_priority || order_.key != Key::none) return rank;
  const auto start = static_cast<std::int64_t>(job.start);
  if (!order_.latest_first) {
    rank.order = start;
  } else if (rank.priority == station_.class_of(newcomer).priority) {
    rank.order = -start;
  }
  return rank;
}

std::unique_ptr<Discipline> make_buffered(Station& station) {
  using enum Scheduling;
  const Scheduling scheduling = station.node().scheduling;
  if (scheduling == fcfs || scheduling == setf || scheduling == inf)
    return std::make_unique<InOrder>(station);
  if (scheduling == siro) return std::make_unique<RandomOrder>(station);
  if (scheduling == fsp) return std::make_unique<FairSojourn>(station);
  if (!preempts(scheduling)) return std::make_unique<Buffered>(station, order_of(scheduling));
  const bool restarts = scheduling == fcfspi || scheduling == fcfspiprio || scheduling == lcfspi ||
                        scheduling == lcfspiprio;
  return std::make_unique<Preemptive>(station, order_of(scheduling), restarts);
}

}  // namespace simcheck::queueing::detail::engine::disciplines
