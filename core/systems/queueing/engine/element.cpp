#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/queueing/engine/element.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail::engine {

Element::Element(Simulation& simulation, std::size_t index)
    : simulation_(&simulation),
      node_(&simulation.layout().nodes()[index]),
      index_(index),
      regions_(simulation.layout().regions_of(index)),
      meters_(simulation.layout().classes().size()),
      routes_(meters_.size()) {}

void Element::connect() {
  for (std::size_t r = 0; r < classes(); ++r) {
    if (simulation_->layout().leaves(index_, r) != 0) routes_[r] = Route(*simulation_, index_, r);
  }
}

void Element::place_initial_jobs() {
  for (std::size_t r = 0; r < classes(); ++r) {
    for (std::size_t i = 0; i < node_->visits[r].initial && !simulation_->overfull(); ++i) {
      Job& job = simulation_->create_job(*this, r);
      job.closed = class_of(job).kind == ClassKind::closed;
      simulation_->move_later(job, this);
    }
  }
}

Element* Element::receive(Job& /*job*/) { fail("a job arrived, but this kind of node takes none"); }

void Element::readmit(Job& job) {
  uncount(job);
  simulation_->move(job, this);
}

void Element::end_blocked_send() {
  SIMCHECK_ASSERT(blocked_sends_ > 0);
  --blocked_sends_;
  simulation_->touch(*this);
}

void Element::hold_up(Job& job) {
  count(job);
  job.state = JobState::held_up;
  held_up_.push_back(&job);
  simulation_->notify(Happening::block, *this, &job);
}

Job* Element::next_held_up() {
  if (has_blocked_send() || held_up_.empty()) return nullptr;
  Job* const job = held_up_.front();
  held_up_.pop_front();
  uncount(*job);
  job->state = JobState::moving;
  return job;
}

void Element::record_departure(const Job& job) {
  ++meter(job.job_class).completions;
  meter(job.job_class).add_visit(now() - job.entered);
}

Sampler Element::sampler(const Law& law, std::size_t job_class, Purpose purpose) const {
  if (!law) return {};
  return {law.operator->(), {.stream = simulation_->stream(index_, job_class, purpose)}};
}

std::size_t Element::number(Sampler& from) const {
  if (!from) return 1;
  const double drawn = from.law->draw(from.cursor, now());
  return static_cast<std::size_t>(std::min(drawn, static_cast<double>(max_count)));
}

void Element::require_whole_slots(double length) const {
  const double slots = length / simulation_->slot();
  if (length != never && (slots < 0.5 || std::abs(slots - std::round(slots)) > 1e-9 * slots)) {
    fail(fmt::format("an interval of {} is not a positive multiple of the slot, {}", length,
                     simulation_->slot()));
  }
}

std::size_t Element::pick_among_several(const Job& job) {
  Route& route = routes_[job.job_class];
  if (route.size() == 0) {
    fail(fmt::format("no route leads on for class {}", excerpt(class_of(job).name)));
  }
  return route.pick();
}

void Element::fail(const std::string& cause) const {
  throw InputError(fmt::format("node {}, at time {:.6g}: {}", excerpt(node_->name), now(), cause),
                   node_->line);
}

}  // namespace simcheck::queueing::detail::engine
