#include <simcheck/core/systems/queueing/engine/elements.hpp>
#include <simcheck/core/systems/queueing/engine/regions.hpp>

namespace simcheck::queueing::detail::engine {
namespace {

class Sink final : public Element {
 public:
  using Element::Element;

  Element* receive(Job& job) override {
    ++meter(job.job_class).arrivals;
    simulation().retire(job, Happening::depart);
    return nullptr;
  }
};

class ClassSwitch final : public Router {
 public:
  ClassSwitch(Simulation& simulation, std::size_t index)
      : Router(simulation, index), rows_(classes()) {
    for (std::size_t r = 0; r < classes(); ++r) {
      if (simulation.layout().arrives(index, r) == 0 || node().visits[r].switches.empty()) continue;
      rows_[r] = {weighted_choice_of(node().visits[r].switches),
                  simulation.stream(index, r, Purpose::choice)};
    }
  }

 private:
  struct Row {
    WeightedChoice classes;
    Stream stream;
  };

  void handle(Job& job) override {
    Row& row = rows_[job.job_class];
    if (row.classes.total() == 0) return;
    job.job_class = static_cast<std::uint16_t>(row.classes.draw(row.stream));
  }

  std::vector<Row> rows_;
};

class Logger final : public Router {
 public:
  using Router::Router;

 private:
  void handle(Job& job) override { simulation().notify(Happening::log, *this, &job); }
};

}  // namespace

Source::Source(Simulation& simulation, std::size_t index) : Element(simulation, index) {
  for (std::size_t r = 0; r < classes(); ++r) {
    const Visit& visit = node().visits[r];
    batches_.push_back(sampler(visit.batch, r, Purpose::batch));
    if (!visit.time) continue;
    processes_.push_back(
        {timer_for(*this, EventKind::arrive), r, sampler(visit.time, r, Purpose::arrival)});
  }
}

void Source::start() {
  for (Process& process : processes_) simulation().schedule(process, interval(process.gaps));
}

void Source::on_timer(Timer& timer) {
  auto& process = static_cast<Process&>(timer);
  if (has_blocked_send()) {
    overdue_.push_back(&process);
  } else {
    send_and_reschedule(process);
  }
}

void Source::settle() {
  for (; !has_blocked_send() && !overdue_.empty(); overdue_.pop_front()) {
    send_and_reschedule(*overdue_.front());
  }
}

void Source::send_and_reschedule(Process& process) {
  const std::size_t mark = process.gaps.cursor.mark;
  simulation().schedule(process, interval(process.gaps));
  if (process.gaps.law->facts.marks == Distribution::Marks::classes) {
    send_batch(node().marked_classes[mark - 1]);
  } else {
    for (std::size_t i = 0; i < mark; ++i) send_batch(process.job_class);
  }
}

void Source::send_batch(std::size_t job_class) {
  for (std::size_t left = number(batches_[job_class]); left > 0 && !simulation().overfull();
       --left) {
    ++meter(job_class).completions;
    Job& job = simulation().create_job(*this, job_class);
    if (simulation().layout().blocks_senders()) job.sender = this;
    simulation().move(job, route(job));
  }
}

Element* Router::receive(Job& job) {
  const bool limited = regions() != 0 && !is_signal(class_of(job));
  if (limited && !simulation().regions().admit(job, *this)) return nullptr;
  ++meter(job.job_class).arrivals;
  // In JMT every node has a buffer, so the one before it is never blocked by what lies beyond.
  if (simulation().layout().follows_jmt()) simulation().release(job, regions());
  if (!is_held_up()) return pass_on(job);
  hold_up(job);
  return nullptr;
}

void Router::settle() {
  while (Job* job = next_held_up()) simulation().move(*job, pass_on(*job));
}

Element* Router::pass_on(Job& job) {
  if (simulation().layout().blocks_senders()) job.sender = this;
  handle(job);
  ++meter(job.job_class).completions;
  return route(job);
}

std::unique_ptr<Element> make_sink(Simulation& simulation, std::size_t node) {
  return std::make_unique<Sink>(simulation, node);
}

std::unique_ptr<Element> make_class_switch(Simulation& simulation, std::size_t node) {
  return std::make_unique<ClassSwitch>(simulation, node);
}

std::unique_ptr<Element> make_logger(Simulation& simulation, std::size_t node) {
  return std::make_unique<Logger>(simulation, node);
}

bool has_timed_service(const Layout& layout) {
  return std::ranges::any_of(layout.nodes(), [](const Node& node) {
    const auto is_timed = [](const Mode& mode) { return static_cast<bool>(mode.time); };
    return is_station(node) || std::ranges::any_of(node.modes, is_timed);
  });
}

}  // namespace simcheck::queueing::detail::engine
