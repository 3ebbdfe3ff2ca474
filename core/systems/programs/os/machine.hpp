#pragma once

// The operating system of one node: what `core/systems/linux` lacks to run whole programs.
//
// A `Machine` lasts from a boot to the next loss of power. It owns `Process`es and their `Thread`s,
// each of which is a real `tracer::Tracee`, and lets one thread run at a time. A thread's system
// call goes to one `sys::Table`, which holds the calls on files, sockets and clocks, and those of
// this folder: processes, futexes, signals, and the paths of the real machine's own files. A call
// that must wait leaves its thread blocked, and is tried again when something has changed.
//
// Computing takes no simulated time. A machine runs until all its threads wait, and says when the
// first will wake. Its owner moves the time, and gives all machines one `Surroundings`.

#include <deque>
#include <list>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/systems/disk/disk.hpp>
#include <simcheck/core/systems/linux/net/calls.hpp>
#include <simcheck/core/systems/programs/os/journal.hpp>
#include <simcheck/core/systems/programs/os/node_clock.hpp>
#include <simcheck/core/systems/programs/os/process.hpp>
#include <simcheck/core/systems/programs/os/schedule.hpp>

namespace simcheck::detail::os {

inline constexpr Word hang_property = "hang";

/// What the machines of a run share.
struct Surroundings {
  Surroundings(std::uint32_t nodes, net::Conditions& conditions) : network(nodes, conditions) {}

  /// Whether the run has failed, or has met something that makes the rest of it meaningless.
  [[nodiscard]] bool is_over() const { return abandoned || step->failed(); }
  /// Ends the run, and makes the search inconclusive.
  void abandon(const std::string& reason);

  net::Network network;
  Journal journal{network};
  Schedule schedule;
  Step* step = nullptr;

  std::uint64_t entropy = 0;
  Nanoseconds sync_time = 0;
  double spin_seconds = 0;

  std::uint64_t calls = 0;
  /// Counts the moments just after which a fault is likely to matter, such as a change to a disk.
  std::uint64_t activity = 0;
  bool abandoned = false;
};

/// A program to start.
struct Launch {
  std::string command;  // For messages.
  std::string path;     // As the node sees it.
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
};

/// How the process of a Launch has ended.
struct Ending {
  std::string command;
  int status = 0;
  std::string fault;  // Where it crashed, if it did.
};

/// Reads the node's clock through the page that its processes read it from.
class PageClock : public sys::Clock {
 public:
  PageClock(const net::Network& network, const NodeClock& clock)
      : network_(&network), clock_(&clock) {}

  Nanoseconds monotonic() override;
  Nanoseconds realtime() override { return monotonic() + clock_->realtime_offset(); }

  tracer::SharedPages pages;

 private:
  const net::Network* network_;
  const NodeClock* clock_;
};

class Machine final : private PageClock, public net::NetworkHost {
 public:
  Machine(Surroundings& surroundings, NodeId node, Disk& disk, DiskBudget& disk_budget,
          const NodeClock& clock);
  /// Kills every process, and tells nobody.
  ~Machine() override;

  // For the owner.

  void start(const Launch& launch);
  /// Runs threads until all of them wait, the disk is fenced or the run is over.
  void run();
  /// The true time at which it next has something to do by itself.
  [[nodiscard]] Nanoseconds next_wake() const;
  /// Has every blocked call tried again, as after a change to the clock.
  void wake_all();
  /// Sends a signal to the process of each Launch.
  void signal_launched(int signal);
  /// Ends every process as SIGKILL would, and reports no Ending.
  void kill_all();
  /// Gives the disk what processes have stored in mapped files.
  void flush_mappings();
  [[nodiscard]] bool has_processes() const;
  /// Whether some process has outlived its parent.
  [[nodiscard]] bool has_daemons() const;
  std::vector<Ending> take_endings() { return std::exchange(endings_, {}); }
  /// What each thread waits for, a line each.
  [[nodiscard]] std::string describe_threads() const;
  /// The true time at which the longest `sleep` that is in progress ends; 0 if there is none.
  [[nodiscard]] Nanoseconds end_of_longest_sleep() const;

  // For the handlers of calls.

  [[nodiscard]] NodeId node() const { return node_; }
  [[nodiscard]] Surroundings& surroundings() const { return *surroundings_; }
  [[nodiscard]] std::list<Process>& processes() { return processes_; }
  /// Null if there is none, or it has been reaped.
  [[nodiscard]] Process* find_process(int id);
  int new_id() { return ++last_id_; }

  Thread& add_thread(Process& process, const tracer::Tracee& tracee, int id);
  Process& add_process(const sys::Process& inherited);
  /// `status` is as `wait` gives it.
  void end_process(Process& process, int status, std::string fault = {});
  /// Has a blocked thread try its call again.
  void wake(Thread& thread);
  /// Ends the turn of the running thread once its call has returned.
  void yield() { yields_ = true; }

  int create_socket_file(Context& context, const std::string& path) override;
  int find_socket_file(Context& context, const std::string& path) override;

 private:
  template <class Work>
  Result as_caller(Thread& thread, sys::Call& call, const Work& work) {
    tracer::TraceeMemory memory(thread.tracee.process_id());
    DiskIo io = disk_->io(*surroundings_->step, *disk_budget_);
    Caller caller{{call, memory, *thread.process, *this, *surroundings_->step, io}, *this, thread};
    return work(caller);
  }

  void wake_those_due();
  void wake_watchers();
  Thread* next_thread();
  void take_turn(Thread& thread);
  bool run_to_next_call(Thread& thread);
  bool is_held_up(Thread& thread);
  Result attempt(Thread& thread);
  bool conclude(Thread& thread, const Result& result);
  bool has_worked_enough(Thread& thread, const sys::Call& call, std::int64_t result);
  void delay(Thread& thread, Nanoseconds length);
  void take_fault(Thread& thread);
  [[nodiscard]] std::string name_of(const Thread& thread) const;
  void forget_the_dead();

  Surroundings* surroundings_;
  NodeId node_;
  Disk* disk_;
  DiskBudget* disk_budget_;
  const NodeClock* node_clock_;
  std::list<Process> processes_;
  std::deque<Thread*> ready_;
  std::vector<Ending> endings_;
  int last_id_ = 99;
  Nanoseconds next_wake_ = sys::forever;  // On the monotonic clock. Nothing is due before it.
  bool changed_ = false;                  // Some call has had an effect that others may wait for.
  bool yields_ = false;
};

}  // namespace simcheck::detail::os
