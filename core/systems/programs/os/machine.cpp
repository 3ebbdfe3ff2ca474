#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include <simcheck/core/systems/programs/os/calls.hpp>
#include <simcheck/core/systems/programs/os/devices.hpp>
#include <simcheck/core/systems/programs/os/paths.hpp>

// How processes begin and end. Which thread runs, and what becomes of its calls, is in turns.cpp.
namespace simcheck::detail::os {
namespace {

void kill_real_threads(const Process& process) {
  std::vector<tracer::Tracee> tracees;
  for (const Thread& thread : process.threads) {
    if (tracees.empty() || thread.state != Thread::State::ended) tracees.push_back(thread.tracee);
  }
  if (!tracees.empty()) tracer::Tracee::kill(tracees);
}

/// Returns 0 or an errno.
int call_on_path(Context& context, std::int64_t number, const std::string& path, int argument) {
  const Result result =
      make_own_call(caller_of(context),
                    {number, {reinterpret_cast<Address>(path.c_str()), Address(argument), 0777}});
  if (number == SYS_open && result.succeeded()) {
    context.process.descriptors.close(context, static_cast<int>(result.value));
  }
  return result.succeeded() ? 0 : static_cast<int>(-result.value);
}

}  // namespace

std::string describe_status(int status) {
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  const char* name = ::sigabbrev_np(WTERMSIG(status));
  return name != nullptr ? fmt::format("was killed by SIG{}", name)
                         : fmt::format("was killed by signal {}", WTERMSIG(status));
}

void Surroundings::abandon(const std::string& reason) {
  if (!std::exchange(abandoned, true)) step->inconclusive(reason);
}

Nanoseconds PageClock::monotonic() {
  tracer::ClockPage& page = pages.clock();
  page.realtime_offset = clock_->realtime_offset();
  return page.monotonic = std::max(page.monotonic, clock_->monotonic_at(network_->now()));
}

Machine::Machine(Surroundings& surroundings, NodeId node, Disk& disk, DiskBudget& disk_budget,
                 const NodeClock& clock)
    : PageClock(surroundings.network, clock),
      NetworkHost("/", *this, surroundings.network.stack(node.index)),
      surroundings_(&surroundings),
      node_(node),
      disk_(&disk),
      disk_budget_(&disk_budget),
      node_clock_(&clock) {}

Machine::~Machine() {
  for (const Process& process : processes_) {
    if (!process.has_ended()) kill_real_threads(process);
  }
}

Process& Machine::add_process(const sys::Process& inherited) {
  Process& process = processes_.emplace_back(inherited);
  process.id = new_id();
  const std::uint64_t life = base::combine(node_.index, stack().boots());
  process.entropy = Random(base::combine(base::combine(surroundings_->entropy, life),
                                         static_cast<std::uint64_t>(process.id)));
  return process;
}

Thread& Machine::add_thread(Process& process, const tracer::Tracee& tracee, int id) {
  return *ready_.emplace_back(&process.threads.emplace_back(Thread{id, &process, tracee}));
}

Process* Machine::find_process(int id) {
  const auto found = std::ranges::find(processes_, id, &Process::id);
  return found == processes_.end() || found->reaped ? nullptr : &*found;
}

void Machine::start(const Launch& launch) {
  Process& process = add_process({0, sys::Descriptors(), std::string(working_directory)});
  process.group = process.session = process.id;
  process.command = launch.command;
  process.descriptors.add(open_device("/dev/null", O_RDONLY), false);
  process.descriptors.add(open_console(), false);
  process.descriptors.add(open_console(), false);

  Thread& thread = add_thread(process, tracer::Tracee::spawn(pages), process.id);
  sys::Call call{SYS_execve};
  const Result loaded = as_caller(thread, call, [&launch](Caller& caller) {
    return load_program(caller, launch.path, launch.arguments, launch.environment);
  });
  if (loaded.succeeded()) return;
  surroundings_->abandon(fmt::format(
      "cannot start {}: {}", launch.command,
      loaded.what.empty() ? std::strerror(static_cast<int>(-loaded.value)) : loaded.what));
  process.command.clear();
  end_process(process, SIGKILL);
}

void Machine::end_process(Process& process, int status, std::string fault) {
  if (process.has_ended()) return;
  kill_real_threads(process);
  process.status = status;
  process.holds_parent = false;
  for (Thread& thread : process.threads) thread.state = Thread::State::ended;
  changed_ = true;

  sys::Call call{SYS_exit_group};
  as_caller(process.threads.front(), call, [this](Caller& caller) {
    forget_mappings(caller);
    caller.process.descriptors.close_all(caller);
    return Result();
  });
  if (!process.command.empty()) endings_.push_back({process.command, status, std::move(fault)});

  for (Process& child : processes_) {
    if (child.parent != process.id) continue;
    child.parent = Process::init_id;
    child.reaped = child.has_ended();
  }
  Process* const parent = find_process(process.parent);
  const SignalAction action = parent != nullptr ? parent->actions[SIGCHLD] : SignalAction();
  process.reaped = parent == nullptr || action.handler == SignalAction::ignore ||
                   (action.flags & SA_NOCLDWAIT) != 0;
  if (parent == nullptr) return;
  siginfo_t signal = make_signal(SIGCHLD, WIFEXITED(status) ? CLD_EXITED : CLD_KILLED, process.id);
  signal.si_status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  send_signal(*this, *parent, signal);
}

/// Handlers hold references to what they end, so nothing is freed until the turn is over.
void Machine::forget_the_dead() {
  std::erase_if(ready_, [](const Thread* thread) { return thread->state == Thread::State::ended; });
  processes_.remove_if([](const Process& process) { return process.reaped; });
  for (Process& process : processes_) {
    const Thread* const first = &process.threads.front();
    process.threads.remove_if([first](const Thread& thread) {
      return thread.state == Thread::State::ended && &thread != first;
    });
  }
}

void Machine::signal_launched(int signal) {
  // A daemon has outlived the process that was launched, and init has taken it over.
  for (Process& process : processes_) {
    if (process.parent != Process::init_id) continue;
    send_signal(*this, process, make_signal(signal, SI_USER, Process::init_id));
  }
}

void Machine::kill_all() {
  for (Process& process : processes_) end_process(process, SIGKILL);
  ready_.clear();
  processes_.clear();
  endings_.clear();
}

void Machine::flush_mappings() {
  DiskIo io = disk_->io(*surroundings_->step, *disk_budget_);
  write_back(io);
}

bool Machine::has_processes() const {
  return !std::ranges::all_of(processes_, &Process::has_ended);
}

bool Machine::has_daemons() const {
  return std::ranges::any_of(processes_, [](const Process& process) {
    return !process.has_ended() && process.parent == Process::init_id && process.command.empty();
  });
}

std::string Machine::name_of(const Thread& thread) const {
  const Process& process = *thread.process;
  return fmt::format("thread {} of {} on {}", thread.id,
                     process.executable.substr(process.executable.rfind('/') + 1),
                     Word(node_).text());
}

std::string Machine::describe_threads() const {
  std::string text;
  for (const Process& process : processes_) {
    for (const Thread& thread : process.threads) {
      if (thread.state == Thread::State::ended) continue;
      const bool waits = thread.state == Thread::State::blocked && thread.call;
      text += fmt::format("\n{} {}", name_of(thread),
                          waits ? "waits in " + sys::name_of_call(thread.call->number) : "is busy");
    }
  }
  return text;
}

int Machine::create_socket_file(Context& context, const std::string& path) {
  return call_on_path(context, SYS_open, path, O_CREAT | O_EXCL | O_WRONLY);
}

int Machine::find_socket_file(Context& context, const std::string& path) {
  return call_on_path(context, SYS_access, path, F_OK);
}

}  // namespace simcheck::detail::os
