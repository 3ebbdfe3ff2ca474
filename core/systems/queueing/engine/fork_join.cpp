#include <simcheck/core/systems/queueing/engine/elements.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail {
namespace {

class Fork final : public Element {
 public:
  using Element::Element;

  Element* receive(Job& job) override {
    ++meter(job.job_class).arrivals;
    simulation().release(job);
    job.state = JobState::forked;
    simulation().notify(Happening::fork, *this, &job);
    Family& family = simulation().create_family(job, index());
    for (std::size_t link = 0; link < route_of(job.job_class).size(); ++link) {
      for (std::size_t i = 0; i < node().tasks_per_link && !simulation().overfull(); ++i) {
        Job& task = simulation().create_job(*this, job.job_class, &family);
        task.entered = job.entered;
        task.deadline = job.deadline;
        task.closed = job.closed;
        simulation().move_later(task, follow(task, link));
        ++family.size;
      }
    }
    family.abroad = family.size;
    return nullptr;
  }
};

}  // namespace

Element* Join::receive(Job& job) {
  ++meter(job.job_class).arrivals;
  simulation().release(job);
  if (job.family == nullptr) {
    ++meter(job.job_class).completions;
    return route(job);
  }
  Family& family = *job.family;
  if (node().fork.value_or(family.fork) != family.fork) {
    fail(fmt::format("a task of {} arrived, which is not this join's fork",
                     excerpt(simulation().element(family.fork).node().name)));
  }
  count(job);
  job.state = JobState::joining;
  family.joining.push_back(&job);
  const std::size_t needed = std::min(node().quorum, family.size);
  if (family.parent != nullptr && family.joining.size() >= needed) release_parent(family);
  if (Job* orphaned = simulation().account_for_task(family)) {
    ++orphaned->at->meter(orphaned->job_class).dropped;
    simulation().retire(*orphaned, Happening::drop);
  }
  return nullptr;
}

void Join::release_parent(Family& family) {
  for (const Job* task : family.joining) {
    task->at->meter(task->job_class).add_visit(now() - task->arrived);
  }
  Job& parent = *std::exchange(family.parent, nullptr);
  parent.state = JobState::moving;
  parent.at = this;
  ++meter(parent.job_class).completions;
  simulation().notify(Happening::join, *this, &parent);
  simulation().move_later(parent, route(parent));
}

std::unique_ptr<Element> make_fork(Simulation& simulation, std::size_t node) {
  return std::make_unique<Fork>(simulation, node);
}

}  // namespace simcheck::queueing::detail
