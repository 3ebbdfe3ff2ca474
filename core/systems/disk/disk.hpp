#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/disk/contents.hpp>
#include <simcheck/core/systems/disk/directories.hpp>

namespace simcheck {

enum class DiskStatus : std::uint8_t {
  ok,
  not_found,
  invalid,   // The wrong kind of file, a directory that is not empty, or a stale handle.
  io_error,  // EIO.
  full,      // ENOSPC.
  crashed,   // The process is dead, and nothing that it does has any effect.
};

template <class T>
struct DiskResult {
  DiskStatus status = DiskStatus::ok;
  T value = {};

  explicit operator bool() const { return status == DiskStatus::ok; }
};

/// An open file. It outlasts the file's name, but not the process that opened it.
struct FileHandle {
  detail::disk::InodeNumber inode = std::numeric_limits<detail::disk::InodeNumber>::max();
  std::uint32_t process = 0;
  SIMCHECK_FIELDS(inode, bookkeeping(process))
};

namespace detail::disk {

/// A parameter that takes either a path or a handle.
struct PathOrHandle {
  PathOrHandle(const char* text) : path(text) {}
  PathOrHandle(const std::string& text) : path(text) {}
  PathOrHandle(std::string_view text) : path(text) {}
  PathOrHandle(FileHandle file) : handle(file) {}

  std::string_view path;
  std::optional<FileHandle> handle;
};

struct Inode {
  FileContents contents;
  std::uint32_t handles = 0;
  bool used = false;
  SIMCHECK_FIELDS(contents, handles, used)
};

}  // namespace detail::disk

class DiskIo;

/// A simulated disk, with the operating system's cache before it. These members are for its owner,
/// the model; the system under test works through `io`.
class Disk {
 public:
  Disk() = default;
  /// Throws InputError if the settings are impossible.
  explicit Disk(const DiskSettings& settings);

  /// The disk's operations during one step. Faults that strike spend `budget`.
  DiskIo io(Step& step, DiskBudget& budget);

  /// Whether the process has crashed in the middle of its I/O. The owner then discards all else
  /// that it did from that moment, and calls `lose_power` or `end_process`.
  [[nodiscard]] bool fenced() const { return fenced_; }
  /// Crashes the process here and now, so that its destructors can run to no effect.
  void fence() { fenced_ = true; }

  /// Ends the process, and decides the fate of all that is unsynced. The simplest is to be lost.
  void lose_power(Step& step, DiskBudget& budget);
  /// A kill or an orderly stop: handles are closed, and what is unsynced stays in the cache.
  void end_process();

  /// Makes every change fail with `io_error`, or every growth with `full`, until `repair`.
  void break_down() { trouble_ = DiskStatus::io_error; }
  void fill_up() { trouble_ = DiskStatus::full; }
  void repair() { trouble_ = DiskStatus::ok; }

  /// Makes known the faults that a budget allows, so that a search reports those that never strike.
  static void declare_faults(Check& check, const DiskBudget& budget);

  /// What a reader would see, for properties: it takes no step and never fails.
  [[nodiscard]] std::optional<std::string_view> peek(std::string_view path) const;
  [[nodiscard]] const DiskSettings& settings() const { return settings_; }

  void loaded() const;

 private:
  friend class DiskIo;

  detail::disk::InodeNumber allocate_inode();
  void free_unreachable_inodes();
  [[nodiscard]] std::uint64_t room() const;

  DiskSettings settings_;
  detail::disk::Directories names_;
  std::vector<detail::disk::Inode> inodes_;
  DiskStatus trouble_ = DiskStatus::ok;
  bool fenced_ = false;
  std::uint32_t process_ = 0;

 public:
  SIMCHECK_FIELDS(settings_, names_, inodes_, trouble_, fenced_, bookkeeping(process_))
};

/// A disk's operations, valid for one step. A path is names joined by single slashes; a leading
/// slash is optional. Where a `file` is wanted, a path or a handle will do.
class DiskIo {
  using File = detail::disk::PathOrHandle;

 public:
  static constexpr std::size_t to_the_end = std::string_view::npos;

  /// Fewer bytes come back at the end of the file. They last until the disk next changes.
  DiskResult<std::string_view> read(File file, std::uint64_t offset = 0,
                                    std::size_t length = to_the_end);
  DiskResult<std::uint64_t> size(File file);

  // These create the file if a path names none. A write that fails may be done in part.
  DiskStatus write(File file, std::uint64_t offset, std::string_view bytes);
  DiskStatus append(File file, std::string_view bytes);
  DiskStatus truncate(File file, std::uint64_t size);

  /// Makes the file's contents durable, and its name too under the `ext4` profile.
  DiskStatus sync(File file);

  /// Replaces a file's contents atomically and durably, as one operation. It stands for writing a
  /// new file, syncing it, renaming it and syncing the directory, where those are not under test.
  DiskStatus store(std::string_view path, std::string_view bytes);

  DiskResult<FileHandle> open(std::string_view path);
  DiskResult<FileHandle> open_or_create(std::string_view path);
  /// The handle is closed even if this fails.
  DiskStatus close(FileHandle file);

  [[nodiscard]] bool exists(std::string_view path) const;
  /// The names in a directory, sorted.
  [[nodiscard]] DiskResult<std::vector<std::string>> list(std::string_view directory = {}) const;
  /// Succeeds if the directory is there already.
  DiskStatus make_directory(std::string_view path);
  /// Moves a file, atomically replacing any file at `to`.
  DiskStatus rename(std::string_view from, std::string_view to);
  /// Removes a file or an empty directory.
  DiskStatus remove(std::string_view path);
  DiskStatus sync_directory(std::string_view directory = {});

  /// Lets the process crash here, as it may before every operation that changes the disk. Returns
  /// whether it is dead.
  bool crash_point();

 private:
  friend class Disk;

  DiskIo(Disk& disk, Step& step, DiskBudget& budget)
      : disk_(disk), hazards_{step, budget, disk.settings_} {}

  [[nodiscard]] DiskResult<detail::disk::InodeNumber> find(File file) const;
  DiskResult<detail::disk::InodeNumber> find_or_create(File file);
  DiskResult<detail::disk::InodeNumber> create(std::string_view path, bool directory);
  DiskResult<FileHandle> hand_out(DiskResult<detail::disk::InodeNumber> inode);
  DiskStatus write_at(File file, std::optional<std::uint64_t> offset, std::string_view bytes);
  void sync_names(std::string_view directory);

  /// What goes wrong with the next change, which would add `growth` bytes.
  DiskStatus mishap(std::uint64_t growth = 0);
  DiskStatus begin_trouble(DiskStatus trouble);
  bool strikes_with_error() { return hazards_.strikes("io-error", hazards_.budget.errors); }
  detail::disk::FileContents& contents(detail::disk::InodeNumber inode) {
    return disk_.inodes_[inode].contents;
  }

  Disk& disk_;
  detail::disk::Hazards hazards_;
};

inline DiskIo Disk::io(Step& step, DiskBudget& budget) { return {*this, step, budget}; }

namespace detail::disk {

/// A path as the disk keeps it, with no slash at either end.
std::string_view canonical_path(std::string_view path);

}  // namespace detail::disk
}  // namespace simcheck
