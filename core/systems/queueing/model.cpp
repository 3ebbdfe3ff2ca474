#include <fmt/ranges.h>

#include <stdexcept>

#include <simcheck/core/systems/queueing/engine/deadlock.hpp>
#include <simcheck/core/systems/queueing/invariants.hpp>
#include <simcheck/core/systems/queueing/model.hpp>

namespace simcheck::queueing {

using namespace detail;
using namespace detail::engine;

namespace {

/// Few enough that looking at every job after every event stays quick.
constexpr std::size_t max_jobs_of_a_model = 10'000;

template <class Enum>
const std::string& spelling_of(Enum value) {
  return simcheck::detail::fields::enumerator_names<Enum>()[static_cast<std::size_t>(value)];
}

Word verb_of(EventKind kind) {
  static const std::vector<Word> verbs = [] {
    std::vector<Word> words;
    for (const std::string& name : simcheck::detail::fields::enumerator_names<EventKind>())
      words.push_back(Word::intern(name));
    return words;
  }();
  return verbs[static_cast<std::size_t>(kind)];
}

/// Gives each node a lane, each spell of a job there a span, and each of its moves an arrow.
class JobTracer {
 public:
  void tell(Happening what, Word node, const Element& where, const Job* job, Trace& trace) {
    using enum Happening;
    if (job == nullptr) {
      tell_of_servers(what, node, trace);
      return;
    }
    const std::string name = fmt::format("job {} ({})", job->id, where.class_of(*job).name);
    Location& last = jobs_.try_emplace(job->id, Location{node}).first->second;
    if (last.span != 0) trace.end(std::exchange(last.span, 0), spelling_of(what));
    if (last.node != node) {
      trace.send(++ids_, std::exchange(last.node, node), node, name);
      trace.receive(ids_);
    }
    if (const char* spell = spell_after(what, *job)) {
      last.span = ++ids_;
      trace.begin(last.span, node, fmt::format("{} {}", name, spell),
                  what == start ? SpanStyle::work : SpanStyle::wait);
    } else if (what != create && what != complete) {
      trace.mark(node, Word::intern(spelling_of(what)), name);
    }
    if (what >= depart && what <= absorb) jobs_.erase(job->id);
  }

 private:
  struct Location {
    Word node;
    std::uint64_t span = 0;
  };

  void tell_of_servers(Happening what, Word node, Trace& trace) {
    if (what == Happening::fail) {
      trace.mark(node, "crash", spelling_of(what));
      trace.begin(outages_[node.key()] = ++ids_, node, "down", SpanStyle::down);
    } else if (what == Happening::repair) {
      trace.mark(node, "restart", spelling_of(what));
      trace.end(outages_[node.key()]);
    } else {
      trace.mark(node, "timer", spelling_of(what));
    }
  }

  static const char* spell_after(Happening what, const Job& job) {
    switch (what) {
      case Happening::enter:
      case Happening::preempt:
        return "waiting";
      case Happening::start:
        return "in service";
      case Happening::block:
        return job.holds_server ? "blocked on its server" : "blocked";
      case Happening::shut_out:
        return "shut out of a region";
      case Happening::orbit:
        return "in orbit";
      case Happening::fork:
        return "waiting for its tasks";
      default:
        return nullptr;
    }
  }

  std::map<std::uint64_t, Location> jobs_;
  std::map<std::uint64_t, std::uint64_t> outages_;  // The span of each node that is down.
  std::uint64_t ids_ = 0;
};

Layout valid_layout(Network network, const ModelOptions& options) {
  Layout layout(std::move(network));
  validate(layout);
  require_positive("the ticks in a unit of time", options.ticks_per_unit);
  if (options.slot) {
    require_positive("the slot", *options.slot);
    validate_slotted(layout);
  }
  return layout;
}

}  // namespace

class NetworkModel::Monitor final : public Observer {
 public:
  Monitor(Network network, const ModelOptions& given, ElementMaker make)
      : options(given),
        layout(valid_layout(std::move(network), options)),
        simulation(layout, {.seed = options.seed,
                            .slot = options.slot.value_or(0),
                            .max_jobs = max_jobs_of_a_model,
                            .observer = this,
                            .make = std::move(make)}) {
    for (const Node& node : layout.nodes()) names.push_back(Word::intern(node.name));
  }

  void watch(Step& step, void (Simulation::*advance)()) {
    step_ = &step;
    happenings = 0;
    (simulation.*advance)();
    invariants_.check(simulation, step);
    if (simulation.overfull()) step.give_up("jobs-conserved");
  }

  void notice(Happening what, const Element& where, const Job* job) override {
    happenings |= 1U << static_cast<unsigned>(what);
    invariants_.notice(what, where, job, *step_);
    if (Trace* trace = step_->trace())
      formatter_.tell(what, names[where.index()], where, job, *trace);
  }

  ModelOptions options;
  Layout layout;
  Simulation simulation;
  std::vector<Word> names;
  std::uint32_t happenings = 0;  // A bit for each kind in the last step.

 private:
  Step* step_ = nullptr;
  Invariants invariants_;
  JobTracer formatter_;
};

NetworkModel::NetworkModel(Network network, const ModelOptions& options, ElementMaker make)
    : monitor_(std::make_unique<Monitor>(std::move(network), options, std::move(make))) {}

NetworkModel::NetworkModel(Network network, const ModelOptions& options)
    : NetworkModel(std::move(network), options, make_element) {}

NetworkModel::~NetworkModel() = default;

void NetworkModel::start(Step& step) {
  for (const Word property : Invariants::names()) step.declare(PropertyKind::always, property);
  monitor_->watch(step, &Simulation::start);
  check_for_deadlock(step);
}

// Events are totally ordered and chance lies in the seeded streams, so there is never a choice.
void NetworkModel::actions(Actions& enabled) const {
  if (const std::optional<Action> next = calm()) enabled.add(*next);
}

std::optional<Action> NetworkModel::calm() const {
  if (!simulation().can_step()) return std::nullopt;
  const Timer& timer = simulation().calendar().next();
  return Action(verb_of(timer.kind), monitor_->names[timer.node],
                timer.job != nullptr ? Word("job", timer.job->id) : Word());
}

void NetworkModel::apply(const Action& /*action*/, Step& step) {
  monitor_->watch(step, &Simulation::step);
  check_for_deadlock(step);
}

// This is no `finish`, since an open network has no end and its runs would all count as cut off.
void NetworkModel::check_for_deadlock(Check& check) const {
  if (monitor_->options.may_deadlock || simulation().can_step()) return;
  const std::vector<std::string> waits = find_deadlock(simulation());
  check.always("no-deadlock", waits.empty() || simulation().overfull(), "{}",
               fmt::join(waits, "\n"));
}

Instant NetworkModel::now() const {
  constexpr double latest = 4e18;
  return {std::llround(std::min(simulation().now() * monitor_->options.ticks_per_unit, latest))};
}

std::uint64_t NetworkModel::max_steps() const { return monitor_->options.max_steps; }

Value NetworkModel::observe() const {
  const std::vector<Node>& nodes = monitor_->layout.nodes();
  const std::vector<JobClass>& classes = monitor_->layout.classes();
  Value view = Value::object();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    Value here = Value::object();
    for (std::size_t r = 0; r < classes.size() && nodes[i].kind == NodeKind::place; ++r) {
      here.add(classes[r].name, to_value(jobs_at(i, r)));
    }
    view.add(nodes[i].name, std::move(here));
  }
  for (const Job& job : simulation().jobs()) {
    if (job.state == JobState::gone) continue;
    view.items[job.at->index()].add(fmt::format("job{}", job.id), to_value(job.state));
  }
  return view;
}

std::size_t NetworkModel::jobs_at(std::size_t node, std::size_t job_class) const {
  if (job_class >= monitor_->layout.nodes().at(node).visits.size()) {
    throw std::out_of_range(fmt::format("the network has no class {}", job_class));
  }
  return static_cast<std::size_t>(simulation().element(node).meter(job_class).jobs.value());
}

const Simulation& NetworkModel::simulation() const { return monitor_->simulation; }

bool NetworkModel::happened(Happening what) const {
  return ((monitor_->happenings >> static_cast<unsigned>(what)) & 1) != 0;
}

}  // namespace simcheck::queueing
