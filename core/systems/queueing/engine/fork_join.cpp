#include <numeric>
#include <vector>

#include <simcheck/core/systems/queueing/engine/elements.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail::engine {
namespace {

class Fork final : public Element {
 public:
  Fork(Simulation& simulation, std::size_t index)
      : Element(simulation, index), stream_(simulation.stream(index, 0, Purpose::choice)) {}

  Element* receive(Job& job) override {
    ++meter(job.job_class).arrivals;
    simulation().release(job);
    job.state = JobState::forked;
    simulation().notify(Happening::fork, *this, &job);
    Family& family = simulation().create_family(job, index());
    for (const std::size_t link : order_of_links(job.job_class)) {
      for (std::size_t i = 0; i < node().tasks_per_link && !simulation().overfull(); ++i) {
        Job& task = simulation().create_job(*this, job.job_class, &family);
        task.entered = job.entered;
        task.deadline = job.deadline;
        simulation().move_later(task, follow(task, link));
        task.closed = job.closed && class_of(task).kind == ClassKind::closed;
        ++family.size;
      }
    }
    family.outstanding = family.size;
    return nullptr;
  }

 private:
  /// JMT sends tasks in random order, which matters to those that meet in one line.
  const std::vector<std::size_t>& order_of_links(std::size_t job_class) {
    links_.resize(route_of(job_class).size());
    std::iota(links_.begin(), links_.end(), 0);
    for (std::size_t i = 1; simulation().layout().follows_jmt() && i < links_.size(); ++i) {
      std::swap(links_[i], links_[stream_.below(i + 1)]);
    }
    return links_;
  }

  Stream stream_;
  std::vector<std::size_t> links_;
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
  if (family.parent != nullptr) {
    const std::size_t quorum =
        node().visits[family.parent->job_class].quorum.value_or(node().quorum);
    if (family.joining.size() >= std::min(quorum, family.size)) release_parent(family);
  }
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

}  // namespace simcheck::queueing::detail::engine
