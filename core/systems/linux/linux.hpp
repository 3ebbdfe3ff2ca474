#pragma once

// A simulated Linux: one table of system calls over a simulated disk and clock.
//
// The table knows nothing of how a call reached it. A front end catches a `Call`, puts it in a
// `Context` with the caller's `Memory`, `Process` and `Host`, and acts on the `Result`: it returns
// a value, parks the thread, lets the real kernel do the work, or reports what is not modelled.
// The mount does so within the test's process, and `programs` for processes that it traces.
//
// A handler finds an `OpenFile` in the process's `Descriptors`, or resolves a path on the host's
// disk. Faults are choices of the `Step` in progress. Each group of calls has a function that adds
// its handlers to a `Table`, so a front end takes only the groups that it wants.

#include <cerrno>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/systems/linux/call.hpp>
#include <simcheck/core/systems/linux/descriptors.hpp>
#include <simcheck/core/systems/linux/memory.hpp>

namespace simcheck {
class DiskIo;
class Step;
}  // namespace simcheck

namespace simcheck::detail::sys {

class FileSystem;

/// A host's clocks. The front end decides how they move.
class Clock {
 public:
  Clock() = default;
  Clock(const Clock&) = delete;
  Clock& operator=(const Clock&) = delete;
  virtual ~Clock() = default;

  virtual Nanoseconds monotonic() = 0;
  /// Since 1970.
  virtual Nanoseconds realtime() = 0;
};

/// How many more calls on files may end early. The disk's own faults are in its DiskBudget.
struct CallBudget {
  std::uint32_t short_writes = 0;
  std::uint32_t interrupts = 0;
};

/// What a kernel keeps in memory from boot to crash. A front end may derive from it to add more.
class Host {
 public:
  /// The disk appears at `mount_point`, an absolute path. Calls on other paths are `native`.
  Host(std::string mount_point, Clock& clock);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host();

  /// Hands the disk what was stored through shared mappings. Call it before the host crashes.
  void write_back(DiskIo& disk);
  /// Says where the mmap or mremap in `context` has put its mapping, which `msync` needs to know.
  void note_mapping(Context& context, Address address);
  /// For the exit or `exec` of a process.
  void forget_mappings(Context& context);

  /// The path of a directory that the real kernel has open, if paths from there may lead to the
  /// mount point. By default none does.
  [[nodiscard]] virtual std::optional<std::string> native_directory(int descriptor) const;

  [[nodiscard]] Clock& clock() const { return *clock_; }
  [[nodiscard]] FileSystem& files() const { return *files_; }

  CallBudget* budget = nullptr;  // Several hosts may spend one.
  std::uint32_t user = 1000;     // Owns every file. Permissions are kept, but never enforced.
  std::uint32_t group = 1000;
  std::uint64_t device = 0xfff'ff00;  // For `stat`. No real device has this number.

 private:
  Clock* clock_;
  std::unique_ptr<FileSystem> files_;
};

/// What the threads of a process share. To fork, copy it and change `id`.
struct Process {
  int id = 1;
  Descriptors descriptors;
  /// Absolute. If it is empty, the real kernel keeps it, and relative paths are `native`.
  std::string directory;
  std::uint32_t umask = 022;
};

/// All that a handler works with, for one attempt at one call.
struct Context {
  Call& call;
  Memory& memory;
  Process& process;
  Host& host;
  Step& step;
  DiskIo& disk;  // Once this is fenced, the front end ends every process of the host.

  template <class T = std::uint64_t>
  [[nodiscard]] T argument(std::size_t index) const {
    return static_cast<T>(call.arguments[index]);
  }

  /// Stores `value` where an argument points, and gives 0 or EFAULT.
  template <class T>
  [[nodiscard]] Result give(std::size_t index, const T& value) const {
    return Result::error(memory.store(argument(index), value) ? 0 : EFAULT);
  }
};

class Table {
 public:
  using Handler = Result (*)(Context& context);

  /// Returns the handler that this one replaces, or null. The new one may pass calls on to it.
  Handler add(std::int64_t number, Handler handler);
  [[nodiscard]] bool has(std::int64_t number) const;
  /// A call that has no handler is `not_modelled`.
  Result handle(Context& context) const;

 private:
  std::vector<Handler> handlers_;
};

/// The calls on any descriptor (read, write, close, dup, fcntl, ioctl, fstat), and those on files,
/// directories and paths.
void add_file_calls(Table& table);
/// The calls that read the clocks or sleep.
void add_clock_calls(Table& table);

}  // namespace simcheck::detail::sys
