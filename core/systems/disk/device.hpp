#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <simcheck/core/systems/disk/contents.hpp>
#include <simcheck/core/systems/disk/directories.hpp>
#include <simcheck/core/systems/disk/status.hpp>

namespace simcheck {
class Disk;
}

namespace simcheck::detail::disk {

struct Inode {
  FileContents contents;
  std::uint32_t handles = 0;
  bool used = false;
  std::uint16_t mode = 0644;
  // Under ext4: how many of the unsynced changes to names precede this inode's last change, and so
  // become durable with its sync. `fdatasync` waits only for a change of its size, or its creation.
  std::uint32_t names_with_sync = 0;
  std::uint32_t names_with_data_sync = 0;
  std::int64_t modified = 0;  // In nanoseconds, for a caller that has a clock.
  std::uint32_t links = 0;    // Its visible names, which Disk counts after a load.
  SIMCHECK_FIELDS(contents, handles, used, mode, names_with_sync, names_with_data_sync,
                  bookkeeping(modified))
};

/// What a sync covers: the oldest so many of an inode's unsynced writes and of the disk's unsynced
/// changes to names.
struct Sync {
  InodeNumber inode = root_inode;
  bool directory = false;
  std::uint32_t writes = 0;
  std::uint32_t names = 0;
  SIMCHECK_FIELDS(inode, directory, writes, names)
};

class Device;

/// Told just before a crash fences the disk.
class CrashObserver {
 public:
  CrashObserver() = default;
  CrashObserver(const CrashObserver&) = delete;
  CrashObserver& operator=(const CrashObserver&) = delete;
  virtual ~CrashObserver() = default;

  virtual void before_crash(Device& device) = 0;
};

/// A disk's operations on inodes and canonical paths, for one step, with their faults and their
/// trace. DiskIo and the simulated Linux are both built on it, and check what it takes for granted.
class Device {
 public:
  Device(Disk& disk, Step& step, DiskBudget& budget)
      : disk_(&disk), step_(&step), budget_(&budget) {}

  [[nodiscard]] Disk& disk() const { return *disk_; }
  [[nodiscard]] Step& step() const { return *step_; }
  [[nodiscard]] const Directories& names() const;
  [[nodiscard]] Inode& inode(InodeNumber number) const;
  /// Counts the processes that have ended.
  [[nodiscard]] std::uint32_t process() const;
  [[nodiscard]] bool is_open(InodeNumber number) const;
  /// The bytes that files may still grow by; the largest integer if there is no limit.
  [[nodiscard]] std::uint64_t room() const;

  // Each of these is a crash point, and may fail.
  DiskResult<InodeNumber> create(std::string_view path, bool directory);
  DiskStatus link(std::string_view from, std::string_view to);
  DiskStatus rename(std::string_view from, std::string_view to);
  DiskStatus remove(std::string_view path);
  /// The value is the number of bytes written, which may be above 0 even if it fails.
  DiskResult<std::uint64_t> write(InodeNumber file, std::uint64_t offset, std::string_view bytes);
  DiskStatus truncate(InodeNumber file, std::uint64_t size);
  DiskStatus sync(const Sync& covered);
  /// As O_SYNC and `msync` do. The file's other writes stay unsynced.
  DiskStatus sync_range(InodeNumber file, std::uint64_t begin, std::uint64_t end, bool data_only);
  DiskStatus sync_everything();
  DiskStatus store(std::string_view path, std::string_view bytes);
  /// The faults of a `store`, with no file written.
  DiskStatus admit_store(std::string_view name, std::uint64_t size);
  bool crash_point();

  /// What a sync that began now would cover.
  [[nodiscard]] Sync sync_of_file(InodeNumber file, bool data_only = false) const;
  [[nodiscard]] Sync sync_of_directory(InodeNumber directory) const;

  /// A store through a shared mapping reaches the cache with no call that could fail.
  void write_back(InodeNumber file, std::uint64_t offset, std::string_view bytes);
  bool read_fails(InodeNumber file);
  void open(InodeNumber number);
  /// The inode is released even if this fails.
  DiskStatus close(InodeNumber number);
  /// The same, but it never fails.
  void release(InodeNumber number);

  /// Whether a fault of the caller's own strikes. It never does once this is diverted.
  bool fault(Word kind, std::uint32_t& left) { return !diverted_ && strikes(*step_, kind, left); }
  /// Adds to the trace that something is wrong with an operation on a file.
  void trace_fault(InodeNumber file, std::string_view what) const;

  void observe_crashes(CrashObserver* observer) { observer_ = observer; }
  /// Without odds, each run has its own rate.
  void set_crash_odds(std::optional<Ratio> odds) { crash_odds_ = odds; }
  /// Sends all later operations, and the one in progress, to a copy of the disk. There they meet no
  /// fault and leave no trace.
  void divert_to(Disk& copy);
  [[nodiscard]] bool is_diverted() const { return diverted_; }
  /// Whether anything has been asked of this that could change the disk.
  [[nodiscard]] bool was_used() const { return was_used_; }

 private:
  /// An operation as the trace needs it.
  struct Operation {
    std::string_view verb;  // Empty for a Write.
    std::optional<InodeNumber> inode = {};
    std::string_view path = {};
    std::string_view to = {};
    Write write = {};
  };

  /// What goes wrong with an operation that would add `growth` bytes.
  DiskStatus attempt(const Operation& operation, std::uint64_t growth = 0);
  DiskStatus choose_trouble(std::uint64_t growth);
  DiskStatus begin_trouble(DiskStatus trouble);
  bool crashes_before(const Operation& operation);
  DiskStatus attempt_sync(const Sync& covered, bool& lies);
  DiskResult<InodeNumber> add_inode(std::string_view path, bool directory);
  void note_change(InodeNumber number, bool affects_data);
  void sync_directory(std::string_view path, std::uint32_t count);

  [[nodiscard]] Trace* trace() const { return diverted_ ? nullptr : step_->trace(); }
  [[nodiscard]] std::string describe(const Operation& operation) const;

  Disk* disk_;
  Step* step_;
  DiskBudget* budget_;
  CrashObserver* observer_ = nullptr;
  std::optional<Ratio> crash_odds_;
  bool diverted_ = false;
  bool was_used_ = false;
};

}  // namespace simcheck::detail::disk
