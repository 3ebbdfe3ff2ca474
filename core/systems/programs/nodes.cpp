#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include <simcheck/core/systems/cluster/world/faults.hpp>
#include <simcheck/core/systems/programs/command.hpp>
#include <simcheck/core/systems/programs/nodes.hpp>
#include <simcheck/core/systems/programs/os/paths.hpp>

namespace simcheck::detail::programs {
namespace {

using net::millisecond;
using net::Nanoseconds;

/// From SIGTERM to SIGKILL, as for `docker stop`.
constexpr Ticks time_to_stop = 10'000;

void make_directories(DiskIo& disk, const std::filesystem::path& path) {
  std::filesystem::path so_far;
  for (const std::filesystem::path& name : path.relative_path()) {
    disk.make_directory((so_far /= name).string());
    disk.sync_directory(so_far.parent_path().string());
  }
}

void copy_tree(const std::filesystem::path& from, const std::filesystem::path& to, DiskIo& disk) {
  if (!std::filesystem::is_directory(from)) {
    std::ostringstream contents;
    contents << std::ifstream(from, std::ios::binary).rdbuf();
    make_directories(disk, to.parent_path());
    disk.store(to.string(), contents.str());
    return;
  }
  make_directories(disk, to);
  std::vector<std::filesystem::path> entries(std::filesystem::directory_iterator(from), {});
  std::ranges::sort(entries);
  for (const std::filesystem::path& entry : entries) copy_tree(entry, to / entry.filename(), disk);
}

/// A file keeps its relative path, unless that would lead out of the working directory.
std::filesystem::path place_on_node(const std::string& file) {
  std::filesystem::path path = (std::filesystem::path(file) / "").lexically_normal().parent_path();
  if (path.is_absolute() || path.string().starts_with("..")) path = path.filename();
  const std::filesystem::path directory = os::working_directory;
  return path.empty() || path == "." ? directory : directory / path;
}

}  // namespace

Nodes::Nodes(const ProgramPlan& plan, std::unique_ptr<Workload> workload)
    : plan_(&plan),
      cluster_plan_(cluster_plan_of(plan)),
      surroundings_(cluster_plan_.nodes + cluster_plan_.clients, *this),
      workload_(std::move(workload)),
      tasks_(surroundings_.network, surroundings_.journal, plan.client_tasks) {
  surroundings_.entropy = plan.entropy;
  surroundings_.sync_time = plan.sync_time * millisecond;
  surroundings_.spin_seconds = plan.spin_seconds;
  for (const auto* commands : {&plan.servers, &plan.clients}) {
    for (const std::string& command : *commands) {
      nodes_.push_back({launches_of(command, plan.environment)});
      // Programs seed generators from the clock. With equal clocks, etcd's members drew equal
      // timeouts and split every vote.
      constexpr std::uint64_t largest_error = 100'000;
      Random random(base::combine(plan.entropy, nodes_.size()));
      nodes_.back().clock.jump(static_cast<Nanoseconds>(random.below(largest_error)));
    }
  }
  world_.hosts().switch_all_on();
  world_.budget() = {};
}

Nodes::InStep::InStep(Nodes& nodes, Step& step, std::uint64_t schedule)
    : surroundings_(&nodes.surroundings_),
      calls_before_(surroundings_->calls),
      began_(surroundings_->network.now()) {
  surroundings_->step = &step;
  surroundings_->schedule = os::Schedule(schedule);
  surroundings_->journal.begin_step(step);
}

Nodes::InStep::~InStep() {
  surroundings_->step->count("system-calls", surroundings_->calls - calls_before_);
  surroundings_->step->count("simulated-ms", (surroundings_->network.now() - began_) / millisecond);
  surroundings_->journal.end_step();
}

// The network's conditions.

Nanoseconds Nodes::latency() {
  return surroundings_.schedule.latency(plan_->network.min_latency * millisecond,
                                        plan_->network.max_latency * millisecond);
}

bool Nodes::reaches(std::uint32_t from, std::uint32_t to) const {
  return world_.network().reaches({from}, {to});
}

std::size_t Nodes::segment_size(std::size_t left) {
  return surroundings_.schedule.segment_size(left);
}

int Nodes::copies_of_datagram() {
  const auto strikes = [this](Word kind, std::uint32_t& left) {
    if (left == 0 || !step().fault(kind)) return false;
    if (left < FaultBudget::unlimited) --left;
    return true;
  };
  if (strikes("drop", world_.budget().drops)) return 0;
  return strikes("duplicate", world_.budget().duplicates) ? 2 : 1;
}

void Nodes::observe(const net::Traffic& traffic) {
  ++surroundings_.activity;
  surroundings_.journal.observe(traffic);
}

// Starting.

void Nodes::install_files() {
  for (NodeId node; node.index < nodes_.size(); ++node.index) {
    DiskIo disk = world_.hosts().disk(node).io(step(), no_disk_faults_);
    for (const std::string_view directory : os::simulated_directories) {
      make_directories(disk, directory);
    }
    if (Trace* trace = step().trace()) trace->take_events();  // That is the same in every run.
    for (const std::string& file : plan_->files) copy_tree(file, place_on_node(file), disk);
    if (workload_) workload_->install(node, disk);
    surroundings_.journal.claim_events(node);
  }
}

void Nodes::start(NodeId node) {
  Node& started = nodes_[node.index];
  if (!started.machine) {
    surroundings_.network.stack(node.index).power_on();
    DiskBudget& budget = world_.hosts().is_client(node) ? no_disk_faults_ : world_.budget().disk;
    started.machine = std::make_unique<os::Machine>(surroundings_, node, world_.hosts().disk(node),
                                                    budget, started.clock);
  }
  started.disk_has_failed = false;
  for (const os::Launch& launch : started.launches) started.machine->start(launch);
}

void Nodes::start_servers() {
  for (NodeId node; node.index < cluster_plan_.nodes; ++node.index) start(node);
}

void Nodes::start_clients() {
  for (NodeId node{cluster_plan_.nodes}; node.index < nodes_.size(); ++node.index) {
    start(node);
    running_clients_ += nodes_[node.index].launches.size();
  }
}

bool Nodes::servers_listen() {
  for (NodeId node; node.index < cluster_plan_.nodes; ++node.index) {
    if (!surroundings_.network.stack(node.index).serves()) return false;
  }
  return true;
}

// Letting time pass.

bool Nodes::can_run(NodeId node) const {
  return nodes_[node.index].machine && world_.hosts()[node].status == world::Host::Status::running;
}

Nanoseconds Nodes::next_event() const {
  Nanoseconds next = std::min(surroundings_.network.next_event(), tasks_.next_wake());
  for (NodeId node; node.index < nodes_.size(); ++node.index) {
    if (can_run(node)) next = std::min(next, nodes_[node.index].machine->next_wake());
  }
  return std::max(next, surroundings_.network.now());
}

void Nodes::run_until(Instant limit, const std::function<bool()>& done) {
  net::Network& network = surroundings_.network;
  Nanoseconds end = std::max(limit, now()).ticks * millisecond;
  for (;;) {
    // A step ends at a whole millisecond, even one that fails, or its record would fall short.
    const Instant rounded_up{(network.now() + millisecond - 1) / millisecond};
    world_.agenda().set_now(rounded_up);
    run_instant();
    if (is_over()) return;
    if (done()) end = std::min(end, rounded_up.ticks * millisecond);
    const Nanoseconds next = next_event();
    network.advance_to(std::min(next, end));
    if (next > end) break;
  }
  world_.agenda().set_now({end / millisecond});
}

void Nodes::run_instant() {
  const Nanoseconds now = surroundings_.network.now();
  for (NodeId node; node.index < nodes_.size() && !is_over(); ++node.index) {
    if (can_run(node) && nodes_[node.index].machine->next_wake() <= now) run_node(node);
  }
  if (!is_over() && tasks_.next_wake() <= now) tasks_.run_all();
  if (surroundings_.calls > plan_->max_calls) {
    surroundings_.abandon(
        fmt::format("a run was cut off at max_calls, after {} system calls", plan_->max_calls));
  }
}

void Nodes::run_node(NodeId node) {
  Node& running = nodes_[node.index];
  const std::uint64_t budget_before =
      plan_->fail_stop ? fields::fingerprint(world_.budget().disk) : 0;
  running.machine->run();
  if (world_.hosts().is_fenced(node)) {
    bring_down(node, world::loses_power_in_handler(world_, node, step()));
    return;
  }
  if (plan_->fail_stop) {
    running.disk_has_failed |= world_.hosts()[node].disk_is_out ||
                               budget_before != fields::fingerprint(world_.budget().disk);
  }
  for (const os::Ending& ending : running.machine->take_endings()) judge_ending(node, ending);
  const bool is_server = !world_.hosts().is_client(node);
  if (!is_server || running.is_stopping || !can_run(node) || running.machine->has_processes())
    return;
  judge_ending(node, {"the last process of " + running.launches[0].command});
}

void Nodes::judge_ending(NodeId node, const os::Ending& ending) {
  Node& ended = nodes_[node.index];
  const std::string how = os::describe_status(ending.status);
  const std::string told = fmt::format("{} {}{}{}", ending.command, how,
                                       ending.fault.empty() ? "" : " at ", ending.fault);
  surroundings_.journal.note(node, told);
  step().quiet_output("exit", ending.status);

  const bool is_client = world_.hosts().is_client(node);
  running_clients_ -= is_client ? 1 : 0;
  if (ending.status == 0 && (is_client || (can_run(node) && ended.machine->has_daemons()))) return;
  if (ended.is_stopping || !can_run(node)) return;
  if (!is_client && ended.disk_has_failed && !world_.is_stable()) {
    bring_down(node, false);
    return;
  }
  const std::string tail = surroundings_.journal.tail_of(node);
  step().fail(is_client ? client_exit_property : server_exit_property,
              fmt::format("{}: {}{}{}", Word(node).text(), told,
                          tail.empty() ? "" : "; the last that it printed was:", tail),
              how);
}

std::string Nodes::describe_clients() const {
  std::string text = tasks_.describe_tasks();
  for (NodeId node{cluster_plan_.nodes}; node.index < nodes_.size(); ++node.index) {
    const os::Machine* machine = nodes_[node.index].machine.get();
    if (machine == nullptr || !machine->has_processes()) continue;
    text += machine->describe_threads() + surroundings_.journal.tail_of(node);
  }
  return text;
}

Instant Nodes::end_of_clients_sleep() const {
  Nanoseconds end = 0;
  for (std::size_t index = cluster_plan_.nodes; index < nodes_.size(); ++index) {
    if (nodes_[index].machine) end = std::max(end, nodes_[index].machine->end_of_longest_sleep());
  }
  return {end / millisecond};
}

// Faults.

void Nodes::inflict(const ScriptedFault& fault) {
  using Kind = world::NodeCall::Kind;
  std::vector<world::NodeCall> calls;
  world::inflict(fault.fault, {world_, step(), calls, fault.nodes, fault.amount});
  surroundings_.journal.claim_events({});
  change_clock(fault);
  for (const world::NodeCall& call : calls) {
    if (call.kind == Kind::start) {
      start(call.node);
    } else if (call.kind == Kind::stop) {
      stop(call.node);
    } else {
      bring_down(call.node, call.kind == Kind::crash);
    }
  }
  note_faults();
  run_until(now(), [] { return true; });
}

void Nodes::end_faults() {
  if (faulted_since_) {
    inflict({.fault = Fault::stabilise});
    return;
  }
  world_.become_stable();
  for (NodeId node; node.index < cluster_plan_.nodes; ++node.index)
    world_.hosts().disk(node).repair();
}

void Nodes::note_faults() {
  faulted_since_ =
      world_.is_faulted() ? std::optional(faulted_since_.value_or(now())) : std::nullopt;
}

void Nodes::change_clock(const ScriptedFault& fault) {
  if (world::kind_of(fault.fault).operands != world::Operands::node_and_amount) return;
  Node& node = nodes_[fault.nodes[0].index];
  const Nanoseconds now = surroundings_.network.now();
  if (fault.fault == Fault::skew) node.clock.skew(now, fault.amount * millisecond);
  if (fault.fault == Fault::jump) node.clock.jump(fault.amount * millisecond);
  if (fault.fault == Fault::drift) node.clock.set_drift(now, fault.amount);
  if (node.machine) node.machine->wake_all();
}

void Nodes::stop(NodeId node) {
  Node& stopped = nodes_[node.index];
  stopped.is_stopping = true;
  stopped.machine->signal_launched(SIGTERM);
  run_until(now() + time_to_stop,
            [&] { return !can_run(node) || !stopped.machine->has_processes(); });
  stopped.is_stopping = false;
  if (can_run(node) && !is_over()) bring_down(node, false);
}

void Nodes::bring_down(NodeId node, bool loses_power) {
  std::unique_ptr<os::Machine>& machine = nodes_[node.index].machine;
  world_.bring_down(node, loses_power, step());
  if (loses_power) {
    machine->flush_mappings();
    surroundings_.network.stack(node.index).lose_power();
    machine.reset();
  } else {
    machine->kill_all();
  }
  world_.release_disk(node, loses_power, step());
  surroundings_.journal.claim_events(node);
  note_faults();
}

void Nodes::offer_to_debugger() {
  std::vector<tracer::Tracee*> tracees;
  for (NodeId node; node.index < nodes_.size(); ++node.index) {
    if (!nodes_[node.index].machine) continue;
    for (os::Process& process : nodes_[node.index].machine->processes()) {
      if (process.has_ended()) continue;
      fmt::print(stderr, "  {}  gdb -p {}  # {}\n", Word(node).text(),
                 process.threads.front().tracee.process_id(), process.executable);
      for (os::Thread& thread : process.threads) tracees.push_back(&thread.tracee);
    }
  }
  tracer::Tracee::lend(tracees, [] {
    fmt::print(
        stderr,
        "simcheck: these processes are stopped for a debugger. Detach it, and press Enter to "
        "go on.\n");
    std::string line;
    std::getline(std::cin, line);
  });
}

}  // namespace simcheck::detail::programs
