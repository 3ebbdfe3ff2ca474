// Places and transitions. A token is only a count; a job becomes one on reaching a place, and a
// firing makes a new job for each token that it sends to another kind of node.

#include <list>

#include <simcheck/core/systems/queueing/engine/elements.hpp>

namespace simcheck::queueing::detail::engine {
namespace {

class Place final : public Element {
 public:
  Place(Simulation& simulation, std::size_t index)
      : Element(simulation, index), tokens_(classes()) {}

  void place_initial_jobs() override {
    for (std::size_t r = 0; r < classes(); ++r) put(r, node().visits[r].initial);
  }

  Element* receive(Job& job) override {
    const std::size_t job_class = job.job_class;
    simulation().retire(job, Happening::absorb);
    put(job_class, 1);
    return nullptr;
  }

  [[nodiscard]] std::size_t tokens(std::size_t job_class) const { return tokens_[job_class]; }
  [[nodiscard]] std::size_t occupancy() const override { return total_; }

  void put(std::size_t job_class, std::size_t count) {
    meter(job_class).arrivals += count;
    change(job_class, static_cast<std::int64_t>(count));
  }

  void take(std::size_t job_class, std::size_t count) {
    meter(job_class).completions += count;
    change(job_class, -static_cast<std::int64_t>(count));
  }

  void watch(Part& transition) { watchers_.push_back(&transition); }

 private:
  void change(std::size_t job_class, std::int64_t by) {
    tokens_[job_class] += static_cast<std::size_t>(by);
    total_ += static_cast<std::size_t>(by);
    meter(job_class).jobs.add(now(), static_cast<double>(by));
    simulation().count_occupants(by);
    for (Part* watcher : watchers_) simulation().touch(*watcher);
  }

  std::vector<std::size_t> tokens_;
  std::size_t total_ = 0;
  std::vector<Part*> watchers_;
};

class Transition;

/// Fires the immediate modes of the whole net, one at a time. Since it settles after the
/// transitions that a firing touched, their clocks see every marking on the way.
class Arbiter final : public Part {
 public:
  Arbiter(Simulation& simulation, const Stream& stream)
      : simulation_(&simulation),
        stream_(stream),
        spends_budget_(!has_timed_service(simulation.layout())) {}

  void add(Transition& transition, const Mode& mode) { modes_.push_back({&transition, &mode}); }
  void settle() override;

 private:
  struct Candidate {
    Transition* transition;
    const Mode* mode;
  };

  Simulation* simulation_;
  Stream stream_;
  bool spends_budget_;
  std::vector<Candidate> modes_;
  std::vector<Candidate> enabled_;
};

class Transition final : public Element {
 public:
  Transition(Simulation& simulation, std::size_t index)
      : Element(simulation, index), stream_(simulation.stream(index, 0, Purpose::removal)) {
    for (const Mode& mode : node().modes) {
      timings_.push_back({sampler(mode.time, timings_.size(), Purpose::service), {}});
    }
  }

  void connect() override {
    arbiter_ = find_arbiter();
    for (const Mode& mode : node().modes) {
      if (!mode.time) arbiter_->add(*this, mode);
      for (const Arc& arc : mode.inputs) place(arc).watch(*this);
      for (const Arc& arc : mode.inhibitors) place(arc).watch(*this);
    }
  }

  void start() override { simulation().touch(*this); }

  void settle() override {
    for (std::size_t m = 0; m < timings_.size(); ++m) {
      const Mode& mode = node().modes[m];
      if (mode.time) {
        run_clocks(m, std::min(mode.servers, enabling_degree(mode)));
      } else if (enabling_degree(mode) > 0) {
        simulation().touch(*arbiter_);
      }
    }
  }

  void on_timer(Timer& timer) override {
    const auto& clock = static_cast<Clock&>(timer);
    const std::size_t m = clock.mode;
    timings_[m].clocks.erase(clock.self);
    simulation().count_completion();
    fire(node().modes[m]);
  }

  /// How many times over the mode is enabled.
  [[nodiscard]] std::size_t enabling_degree(const Mode& mode) const {
    for (const Arc& arc : mode.inhibitors) {
      if (place(arc).tokens(arc.job_class) >= arc.count) return 0;
    }
    std::size_t degree = unlimited;
    for (const Arc& arc : mode.inputs) {
      degree = std::min(degree, place(arc).tokens(arc.job_class) / arc.count);
    }
    return degree;
  }

  void fire(const Mode& mode) {
    simulation().touch(*this);
    simulation().notify(Happening::fire, *this);
    for (const Arc& arc : mode.inputs) place(arc).take(arc.job_class, arc.count);
    for (const Arc& arc : mode.outputs) {
      Element& to = simulation().element(arc.node);
      if (to.node().kind == NodeKind::place) {
        place(arc).put(arc.job_class, arc.count);
        continue;
      }
      for (std::size_t i = 0; i < arc.count && !simulation().overfull(); ++i) {
        simulation().move_later(simulation().create_job(*this, arc.job_class), &to);
      }
    }
  }

 private:
  struct Clock : Timer {
    std::size_t mode = 0;
    std::list<Clock>::iterator self;
  };

  struct Timing {
    Sampler times;
    std::list<Clock> clocks;  // The oldest first.
  };

  [[nodiscard]] Place& place(const Arc& arc) const {
    return static_cast<Place&>(simulation().element(arc.node));
  }

  /// The first transition makes it, and the others share it.
  [[nodiscard]] std::shared_ptr<Arbiter> find_arbiter() const {
    for (std::size_t i = 0; i < index(); ++i) {
      if (auto* first = dynamic_cast<Transition*>(&simulation().element(i))) return first->arbiter_;
    }
    return std::make_shared<Arbiter>(simulation(),
                                     simulation().stream(index(), 0, Purpose::choice));
  }

  void run_clocks(std::size_t mode, std::size_t count) {
    auto& [times, clocks] = timings_[mode];
    while (clocks.size() > count) {
      // LINE gives up the newest clock, and JMT any one.
      const bool at_random = count > 0 && simulation().layout().follows_jmt();
      const auto lost =
          std::prev(clocks.end(),
                    1 + static_cast<std::ptrdiff_t>(at_random ? stream_.below(clocks.size()) : 0));
      simulation().cancel(*lost);
      clocks.erase(lost);
    }
    while (clocks.size() < count) {
      clocks.push_back({timer_for(*this, EventKind::fire), mode, {}});
      clocks.back().self = std::prev(clocks.end());
      simulation().schedule(clocks.back(), interval(times));
    }
  }

  Stream stream_;
  std::vector<Timing> timings_;
  std::shared_ptr<Arbiter> arbiter_;
};

void Arbiter::settle() {
  enabled_.clear();
  double total = 0;
  for (const Candidate& candidate : modes_) {
    const int best = enabled_.empty() ? candidate.mode->priority : enabled_[0].mode->priority;
    if (candidate.mode->priority < best) continue;
    if (candidate.transition->enabling_degree(*candidate.mode) == 0) continue;
    if (candidate.mode->priority > best) {
      enabled_.clear();
      total = 0;
    }
    enabled_.push_back(candidate);
    total += candidate.mode->weight;
  }
  if (enabled_.empty()) return;

  auto chosen = enabled_.begin();
  double point = stream_.uniform() * total;
  for (; chosen + 1 != enabled_.end() && point >= chosen->mode->weight; ++chosen) {
    point -= chosen->mode->weight;
  }
  simulation_->count_move(*chosen->transition);
  if (spends_budget_) simulation_->count_completion();
  chosen->transition->fire(*chosen->mode);
  simulation_->touch(*this);
}

}  // namespace

std::unique_ptr<Element> make_place(Simulation& simulation, std::size_t node) {
  return std::make_unique<Place>(simulation, node);
}

std::unique_ptr<Element> make_transition(Simulation& simulation, std::size_t node) {
  return std::make_unique<Transition>(simulation, node);
}

}  // namespace simcheck::queueing::detail::engine
