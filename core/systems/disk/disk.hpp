#pragma once

// A simulated disk, with the operating system's cache before it.
//
// A `Disk` is a value that a model keeps as a field. It holds `Directories`, which give names to
// inodes, and each inode's `FileContents`. Both keep three things: what readers see, what is
// durable, and the unsynced changes between the two. A sync applies changes to the durable side. A
// power loss decides, by choices of the step, which of the rest are kept, torn or lost.
//
// Operations reach a disk through a `Device`, which lasts one step, injects the faults that a
// `DiskBudget` allows and writes the trace. `DiskIo` is its public face, with paths and handles.

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/disk/device.hpp>

namespace simcheck {

/// An open file. It outlasts the file's name, but not the process that opened it.
struct FileHandle {
  detail::disk::InodeNumber inode = std::numeric_limits<detail::disk::InodeNumber>::max();
  std::uint32_t process = 0;
  SIMCHECK_FIELDS(inode, bookkeeping(process))
};

/// A sync that has begun. It can be finished once, by the process that began it.
struct SyncTicket {
  std::uint32_t slot = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t process = 0;
  SIMCHECK_FIELDS(slot, bookkeeping(process))
};

class DiskIo;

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

Device& device_of(DiskIo& io);

/// Each file's path and size, for people to see.
Value sizes_of_files(const Disk& disk);

/// What a disk with these settings may do at a power loss, in words.
std::array<Word, 3> rules_in_words(const DiskSettings& settings);

}  // namespace detail::disk

/// These members are for the disk's owner, the model. The system under test works through `io`.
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

  void loaded();

 private:
  using InodeNumber = detail::disk::InodeNumber;

  friend class detail::disk::Device;
  friend class DiskIo;
  friend Value detail::disk::sizes_of_files(const Disk& disk);

  InodeNumber allocate_inode();
  void free_unreachable_inodes();
  void count_links();

  // Syncs in progress and ext4's inodes count unsynced changes, and these keep those counts right.
  void sync_writes(InodeNumber file, std::uint32_t count);
  void sync_range(InodeNumber file, std::uint64_t begin, std::uint64_t end);
  void drop_writes(InodeNumber file, std::uint32_t count);
  void sync_oldest_names(std::uint32_t count);
  void sync_names_in(std::string_view directory, std::uint32_t count);
  void discount_writes(InodeNumber file, std::uint32_t count);

  DiskSettings settings_;
  detail::disk::Directories names_;
  std::vector<detail::disk::Inode> inodes_;
  std::vector<std::optional<detail::disk::Sync>> syncs_;  // In progress, by their tickets' slots.
  DiskStatus trouble_ = DiskStatus::ok;
  bool fenced_ = false;
  std::uint32_t process_ = 0;

 public:
  SIMCHECK_FIELDS(settings_, names_, inodes_, syncs_, trouble_, fenced_, bookkeeping(process_))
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

  /// A sync in two halves, which may lie in different steps. It covers only what came before it
  /// began. Nothing is durable until it finishes, which is also where it can fail.
  DiskResult<SyncTicket> begin_sync(File file);
  DiskResult<SyncTicket> begin_sync_directory(std::string_view directory = {});
  DiskStatus finish_sync(SyncTicket ticket);

  /// Replaces a file's contents atomically and durably, as one operation. It stands for writing a
  /// new file, syncing it, renaming it and syncing the directory, where those are not under test.
  DiskStatus store(std::string_view path, std::string_view bytes);
  /// Meets the faults of a `store` and writes nothing, for durable state that is kept elsewhere.
  DiskStatus admit_store(std::string_view name);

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
  bool crash_point() { return device_.crash_point(); }

 private:
  using InodeNumber = detail::disk::InodeNumber;

  friend class Disk;
  friend detail::disk::Device& detail::disk::device_of(DiskIo& io);

  DiskIo(Disk& disk, Step& step, DiskBudget& budget) : device_(disk, step, budget) {}

  [[nodiscard]] bool fenced() const { return device_.disk().fenced(); }
  [[nodiscard]] DiskResult<InodeNumber> find(File file) const;
  [[nodiscard]] DiskResult<InodeNumber> find_directory(std::string_view path) const;
  DiskResult<InodeNumber> find_or_create(File file);
  DiskResult<FileHandle> hand_out(DiskResult<InodeNumber> inode);
  DiskStatus write_at(File file, std::optional<std::uint64_t> offset, std::string_view bytes);
  SyncTicket begin(const detail::disk::Sync& covered);

  detail::disk::Device device_;
};

inline DiskIo Disk::io(Step& step, DiskBudget& budget) { return {*this, step, budget}; }

inline detail::disk::Device& detail::disk::device_of(DiskIo& io) { return io.device_; }

}  // namespace simcheck
