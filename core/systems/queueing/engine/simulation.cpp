#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/queueing/engine/elements.hpp>
#include <simcheck/core/systems/queueing/engine/regions.hpp>
#include <simcheck/core/systems/queueing/engine/station.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail::engine {

std::unique_ptr<Element> make_element(Simulation& simulation, std::size_t node) {
  switch (simulation.layout().nodes()[node].kind) {
    case NodeKind::source:
      return std::make_unique<Source>(simulation, node);
    case NodeKind::sink:
      return make_sink(simulation, node);
    case NodeKind::queue:
    case NodeKind::delay:
      return std::make_unique<Station>(simulation, node);
    case NodeKind::class_switch:
      return make_class_switch(simulation, node);
    case NodeKind::logger:
      return make_logger(simulation, node);
    case NodeKind::fork:
      return make_fork(simulation, node);
    case NodeKind::join:
      return std::make_unique<Join>(simulation, node);
    case NodeKind::cache:
      return make_cache(simulation, node);
    case NodeKind::place:
      return make_place(simulation, node);
    case NodeKind::transition:
      return make_transition(simulation, node);
    case NodeKind::router:
      break;
  }
  return std::make_unique<Router>(simulation, node);
}

Simulation::Simulation(const Layout& layout, Settings settings)
    : layout_(&layout),
      settings_(std::move(settings)),
      calendar_(settings_.slot),
      regions_(std::make_unique<Regions>(*this)) {
  first_stream_.skip_streams(settings_.seed);
  first_stream_.skip_substreams(std::uint64_t{settings_.replication} << 24);
  for (std::size_t node = 0; node < layout.nodes().size(); ++node) {
    elements_.push_back(settings_.make(*this, node));
  }
  for (const auto& element : elements_) element->connect();
}

Simulation::~Simulation() = default;

// A node keeps its streams when nodes or classes are added after it, which keeps variants of a
// model on common random numbers.
Stream Simulation::stream(std::size_t node, std::size_t job_class, Purpose purpose) const {
  static_assert(max_nodes <= 1 << 12 && max_classes <= 1 << 8 && max_modes <= 1 << 8);
  static_assert(max_replications <= 1 << (51 - 24));
  Stream stream = first_stream_;
  stream.skip_substreams((node << 12) | (job_class << 4) | static_cast<std::size_t>(purpose));
  return stream;
}

void Simulation::start() {
  for (const auto& element : elements_) element->start();
  for (const auto& element : elements_) element->place_initial_jobs();
  settle();
}

void Simulation::step() {
  SIMCHECK_ASSERT(!calendar_.empty());
  Timer& timer = calendar_.next();
  now_ = calendar_.next_time();
  calendar_.cancel(timer);
  moves_ = 0;
  timer.owner->on_timer(timer);
  settle();
}

void Simulation::settle() {
  for (std::size_t settled = 0; !overfull_;) {
    if (!travellers_.empty()) {
      const auto [job, to] = travellers_.front();
      travellers_.pop_front();
      move(*job, to);
    } else if (settled < touched_.size()) {
      Part& part = *touched_[settled++];
      if (settled == touched_.size()) {
        touched_.clear();
        settled = 0;
      }
      part.touched = false;
      part.settle();
    } else {
      break;
    }
  }
}

Job& Simulation::create_job(Element& where, std::size_t job_class, Family* family) {
  Job& job = jobs_.take();
  job.id = ++last_id_;
  job.job_class = static_cast<std::uint16_t>(job_class);
  job.state = JobState::moving;
  job.at = &where;
  job.entered = now_;
  job.deadline = now_ + layout_->classes()[job_class].deadline;
  job.family = family;
  job.closed = false;
  count_occupants(1);
  notify(Happening::create, where, &job);
  return job;
}

Family& Simulation::create_family(Job& parent, std::size_t fork) {
  Family& family = families_.take();
  family.parent = &parent;
  family.fork = fork;
  family.size = 0;
  family.lost_task = false;
  return family;
}

void Simulation::move(Job& job, Element* to) {
  while (to != nullptr) {
    count_move(*to);
    job.at = to;
    to = to->receive(job);
  }
}

void Simulation::move_later(Job& job, Element* to) { travellers_.emplace_back(&job, to); }

void Simulation::count_move(const Element& at) {
  if (++moves_ > max_moves + (4 * occupants_)) [[unlikely]] {
    at.fail(
        fmt::format("more than {} moves or immediate firings took no time: there is an "
                    "endless loop",
                    max_moves));
  }
}

void Simulation::release_holds(Job& job, std::uint64_t kept) {
  if (job.holds_server) job.origin->let_go(job);
  if (job.sender != nullptr) {
    if (std::exchange(job.holds_sender, false)) job.sender->end_blocked_send();
    job.sender = nullptr;
  }
  if ((job.regions & ~kept) != 0) regions_->leave(job, kept);
}

void Simulation::destroy(Job& job, Happening how) {
  SIMCHECK_ASSERT(job.state != JobState::gone && !job.timer.is_set());
  notify(how, *job.at, &job);
  job.at->uncount(job);
  release(job);
  job.state = JobState::gone;
  jobs_.give_back(job);
  count_occupants(-1);
}

// A loop, because forks may nest to any depth.
void Simulation::retire(Job& job, Happening how) {
  for (Job* ending = &job; ending != nullptr;) {
    Family* const family = ending->family;
    Element& where = *ending->at;
    if (how == Happening::depart && family == nullptr) where.record_departure(*ending);
    destroy(*ending, how);
    if (family == nullptr) break;
    family->lost_task = family->lost_task || how != Happening::depart || !family->joining.empty();
    how = family->lost_task ? Happening::drop : Happening::depart;
    ending = account_for_task(*family);
    if (ending == nullptr) break;
    if (how == Happening::drop) {
      ++ending->at->meter(ending->job_class).dropped;
    } else {
      ending->at = &where;
    }
  }
}

Job* Simulation::account_for_task(Family& family) {
  SIMCHECK_ASSERT(family.outstanding > 0);
  --family.outstanding;
  if (family.parent == nullptr || family.outstanding == 0) {
    for (Job* task : family.joining) destroy(*task, Happening::absorb);
    family.joining.clear();
  }
  if (family.outstanding > 0) return nullptr;
  families_.give_back(family);
  return family.parent;
}

}  // namespace simcheck::queueing::detail::engine
