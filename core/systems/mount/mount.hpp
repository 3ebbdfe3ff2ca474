#pragma once

// Unmodified code on the simulated disk, within the test's own process.
//
// While a `Mount` runs some code, a `Dispatch` catches every system call of the thread, and the
// `FrontEnd` gives those on the mounted path to the simulated Linux. All others go to the kernel.
//
// A crash cannot stop a function in the middle without leaking its memory and its locks. So the
// disk is fenced, and the code runs on to its end against a copy that is then thrown away.
//
// `CrashTest` is a model built on this. Its `Lives` order a workload, crashes, power losses and
// recoveries. `ThreadedCrashTest` does the same for code with threads, which a crash stops for
// good.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <simcheck/core/systems/disk/disk.hpp>

namespace simcheck {

/// How many more calls on mounted files may end early. A DiskBudget holds the disk's own faults.
struct CallFaults {
  std::uint32_t short_writes = 0;
  std::uint32_t interrupts = 0;  // Reads and writes that fail with EINTR.
  SIMCHECK_FIELDS(shrinkable(short_writes), shrinkable(interrupts))
};

namespace detail::mount {

class FrontEnd;

/// What a mount needs of the runtime, when the code's threads are under the search.
struct ThreadHooks {
  void (*let_others_run)() = nullptr;
  void (*wait)() = nullptr;
  void (*kill_process)() = nullptr;
};

/// What the crash tests add to a plain `Mount::run`.
struct RunOptions {
  CallFaults* faults = nullptr;
  std::function<void()> at_crash = {};
  const ThreadHooks* threads = nullptr;
};

/// Owns a FrontEnd, whose header would bring the simulated Linux into users' code.
class Mounted {
 public:
  explicit Mounted(const std::string& path);
  Mounted(const Mounted&) = delete;
  Mounted& operator=(const Mounted&) = delete;
  ~Mounted();

  void run(DiskIo& io, const std::function<void()>& code, const RunOptions& options);
  /// For when the disk has been replaced by one from a snapshot.
  void forget_open_files();

 private:
  std::unique_ptr<FrontEnd> front_end_;
};

void declare_faults(Check& check, const CallFaults& faults);

}  // namespace detail::mount

/// Makes a simulated disk appear at a path, for any code that runs through it.
class Mount {
 public:
  /// The path need not exist, and whatever is really there is hidden and left alone. Throws
  /// std::invalid_argument for the root or an empty path.
  explicit Mount(const std::string& path, CallFaults faults = {})
      : mounted_(path), faults_(faults) {}

  /// Calls `code` with the disk behind `io` at the path. Files stay open from one call to the next,
  /// until the disk's process ends. Once the disk is fenced, `code` goes on working but has no
  /// effect.
  void run(DiskIo io, const std::function<void()>& code) { mounted_.run(io, code, {&faults_}); }

  /// Fences the disk and then runs `code`, which needs no step. Destroy the objects under test this
  /// way, at a crash and at the end of a run, or their destructors would reach the real disk.
  void run_after_crash(Disk& disk, const std::function<void()>& code);

  void loaded() { mounted_.forget_open_files(); }

 private:
  detail::mount::Mounted mounted_;
  CallFaults faults_;

 public:
  // Open files are not listed, so only a model that keeps none between steps may list its state.
  SIMCHECK_FIELDS(faults_)
};

}  // namespace simcheck
