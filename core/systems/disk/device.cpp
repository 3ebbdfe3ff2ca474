#include <algorithm>
#include <limits>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/disk/device.hpp>
#include <simcheck/core/systems/disk/disk.hpp>

namespace simcheck::detail::disk {

using enum DiskStatus;

namespace {

std::uint64_t growth_to(std::uint64_t size, const FileContents& file) {
  return size - std::min(size, file.size());
}

}  // namespace

const Directories& Device::names() const { return disk_->names_; }

Inode& Device::inode(InodeNumber number) const {
  SIMCHECK_ASSERT(number < disk_->inodes_.size());
  return disk_->inodes_[number];
}

std::uint32_t Device::process() const { return disk_->process_; }

bool Device::is_open(InodeNumber number) const {
  return number < disk_->inodes_.size() && disk_->inodes_[number].handles > 0;
}

/// A file that has been removed and closed takes no room, even while its removal is unsynced.
std::uint64_t Device::room() const {
  const std::uint64_t capacity = disk_->settings_.capacity;
  if (capacity == 0) return std::numeric_limits<std::uint64_t>::max();
  std::uint64_t taken = 0;
  for (const Inode& file : disk_->inodes_) {
    if (file.handles > 0 || file.links > 0) taken += file.contents.size();
  }
  return capacity - std::min(taken, capacity);
}

std::string Device::describe(const Operation& operation) const {
  std::string name(operation.path);
  if (operation.inode) name = names().path_of(*operation.inode).value_or("(a removed file)");
  if (name.empty() && operation.inode) name = "/";
  if (operation.verb.empty()) return operation.write.describe(name);
  return fmt::format("{}{}{}{}{}", operation.verb, name.empty() ? "" : " ", name,
                     operation.to.empty() ? "" : " to ", operation.to);
}

void Device::trace_fault(InodeNumber file, std::string_view what) const {
  if (trace() != nullptr) trace()->mark({}, "io-fault", describe({what, file}));
}

void Device::divert_to(Disk& copy) {
  disk_ = &copy;
  copy.fenced_ = false;
  copy.trouble_ = ok;
  diverted_ = true;
}

bool Device::crashes_before(const Operation& operation) {
  if (!disk_->fenced_ && !diverted_ &&
      strikes(*step_, "crash-in-io", budget_->crashes, crash_odds_)) {
    Disk& crashed_disk = *disk_;
    if (trace() != nullptr) trace()->mark({}, "io-crash", "before " + describe(operation));
    if (observer_ != nullptr) observer_->before_crash(*this);
    crashed_disk.fence();
  }
  return disk_->fenced_;
}

bool Device::crash_point() { return crashes_before({"the code after a crash_point()"}); }

DiskStatus Device::attempt(const Operation& operation, std::uint64_t growth) {
  was_used_ = true;
  model::rules_of(*step_);  // A snapshot from here on must say by which rules its disk was made.
  if (crashes_before(operation)) return crashed;
  const DiskStatus status = choose_trouble(growth);
  if (trace() == nullptr) return status;
  if (status == ok) {
    trace()->mark({}, "io", describe(operation));
  } else {
    trace()->mark({}, "io-fault",
                  describe(operation) + (status == full ? ": the disk is full" : ": I/O error"));
  }
  return status;
}

DiskStatus Device::choose_trouble(std::uint64_t growth) {
  if (disk_->trouble_ == io_error) return io_error;
  if (fault("io-error", budget_->errors)) return begin_trouble(io_error);
  if (growth == 0) return ok;
  if (disk_->trouble_ == full || growth > room()) return full;
  return fault("disk-full", budget_->full) ? begin_trouble(full) : ok;
}

DiskStatus Device::begin_trouble(DiskStatus trouble) {
  if (step_->flip("lasting", {1, 4})) disk_->trouble_ = trouble;
  return trouble;
}

/// ext4 journals changes in order, and a sync waits for the last one that touched its inode.
void Device::note_change(InodeNumber number, bool affects_data) {
  if (disk_->settings_.profile != DiskProfile::ext4) return;
  Inode& changed = inode(number);
  changed.names_with_sync = names().unsynced();
  if (affects_data) changed.names_with_data_sync = changed.names_with_sync;
}

DiskResult<InodeNumber> Device::create(std::string_view path, bool directory) {
  const DiskStatus status = attempt({directory ? "create directory" : "create", {}, path});
  return status == ok ? add_inode(path, directory) : DiskResult<InodeNumber>{status};
}

DiskResult<InodeNumber> Device::add_inode(std::string_view path, bool directory) {
  if (!is_well_formed(path)) return {invalid};
  if (!names().is_directory(parent_of(path))) return {not_found};
  const InodeNumber number = disk_->allocate_inode();
  if (directory) inode(number).mode = 0755;
  inode(number).links = 1;
  disk_->names_.create(path, number, directory, *step_);
  note_change(number, /*affects_data=*/true);
  return {ok, number};
}

DiskStatus Device::link(std::string_view from, std::string_view to) {
  SIMCHECK_ASSERT(names().find(from) != nullptr && names().find(to) == nullptr);
  if (const DiskStatus status = attempt({"link", {}, from, to}); status != ok) return status;
  const InodeNumber number = names().find(from)->inode;
  disk_->names_.link(to, number, *step_);
  ++inode(number).links;
  note_change(number, /*affects_data=*/false);
  return ok;
}

DiskStatus Device::rename(std::string_view from, std::string_view to) {
  SIMCHECK_ASSERT(names().find(from) != nullptr && names().is_directory(parent_of(to)));
  if (const DiskStatus status = attempt({"rename", {}, from, to}); status != ok) return status;
  if (const Entry* replaced = names().find(to)) --inode(replaced->inode).links;
  const InodeNumber number = names().find(from)->inode;
  disk_->names_.rename(from, to, *step_);
  note_change(number, /*affects_data=*/false);
  return ok;
}

DiskStatus Device::remove(std::string_view path) {
  SIMCHECK_ASSERT(names().find(path) != nullptr);
  if (const DiskStatus status = attempt({"remove", {}, path}); status != ok) return status;
  const InodeNumber number = names().find(path)->inode;
  disk_->names_.remove(path, *step_);
  --inode(number).links;
  note_change(number, /*affects_data=*/false);
  return ok;
}

DiskResult<std::uint64_t> Device::write(InodeNumber file, std::uint64_t offset,
                                        std::string_view bytes) {
  SIMCHECK_ASSERT(!bytes.empty() && offset + bytes.size() <= largest_file);
  const DiskBudget before = *budget_;
  const DiskStatus status = attempt({.inode = file, .write = {offset, bytes.size()}},
                                    growth_to(offset + bytes.size(), inode(file).contents));
  if (status != ok) {
    // Only a fault that strikes during this write can leave a part of it done.
    if (budget_->errors == before.errors && budget_->full == before.full) return {status};
    const TearPoints points(disk_->settings_, offset, bytes.size());
    const std::size_t done = step_->one_of("partly-written", points.size() + 1);
    if (done == 0) return {status};
    bytes = bytes.substr(0, points[done - 1]);
    if (trace() != nullptr) {
      trace()->mark({}, "io", describe({.inode = file, .write = {offset, bytes.size()}}));
    }
  }
  FileContents& contents = inode(file).contents;
  note_change(file, /*affects_data=*/offset + bytes.size() > contents.size());
  contents.write(offset, bytes, step_->number());
  return {status, bytes.size()};
}

void Device::write_back(InodeNumber file, std::uint64_t offset, std::string_view bytes) {
  if (disk_->fenced_) return;
  was_used_ = true;
  if (trace() != nullptr) {
    const Operation operation{.inode = file, .write = {offset, bytes.size()}};
    trace()->mark({}, "io", describe(operation) + ", through a mapping");
  }
  inode(file).contents.write(offset, bytes, step_->number());
}

DiskStatus Device::truncate(InodeNumber file, std::uint64_t size) {
  SIMCHECK_ASSERT(size <= largest_file);
  const DiskStatus status =
      attempt({.inode = file, .write = {size, 0}}, growth_to(size, inode(file).contents));
  if (status != ok || size == inode(file).contents.size()) return status;
  inode(file).contents.truncate(size, step_->number());
  note_change(file, /*affects_data=*/true);
  return ok;
}

Sync Device::sync_of_file(InodeNumber file, bool data_only) const {
  const Inode& synced = inode(file);
  std::uint32_t changes = data_only ? synced.names_with_data_sync : synced.names_with_sync;
  if (disk_->settings_.profile == DiskProfile::ext4 && has_old_rules(*step_)) {
    changes = names().unsynced();
  }
  return {file, /*directory=*/false, synced.contents.unsynced(), changes};
}

Sync Device::sync_of_directory(InodeNumber directory) const {
  return {directory, /*directory=*/true, 0, names().unsynced()};
}

DiskStatus Device::attempt_sync(const Sync& covered, bool& lies) {
  const DiskStatus status = attempt({covered.directory ? "sync directory" : "sync", covered.inode});
  if (covered.writes == 0) return status;
  if (status == io_error && step_->flip("dirty-data-dropped")) {
    trace_fault(covered.inode, "the cache will never write the unsynced data of");
    disk_->drop_writes(covered.inode, covered.writes);
  }
  lies = status == ok && fault("lying-sync", budget_->lying_syncs);
  if (lies) trace_fault(covered.inode, "nothing became durable in the sync of");
  return status;
}

DiskStatus Device::sync(const Sync& covered) {
  bool lies = false;
  const DiskStatus status = attempt_sync(covered, lies);
  if (status != ok || lies) return status;
  if (!covered.directory) {
    disk_->sync_writes(covered.inode, covered.writes);
    disk_->sync_oldest_names(covered.names);
  } else if (const std::optional<std::string> path = names().path_of(covered.inode)) {
    sync_directory(*path, covered.names);
  }
  return ok;
}

DiskStatus Device::sync_range(InodeNumber file, std::uint64_t begin, std::uint64_t end,
                              bool data_only) {
  const Sync covered = sync_of_file(file, data_only);
  bool lies = false;
  const DiskStatus status = attempt_sync(covered, lies);
  if (status != ok || lies) return status;
  disk_->sync_range(file, begin, end);
  disk_->sync_oldest_names(covered.names);
  return ok;
}

DiskStatus Device::sync_everything() {
  if (const DiskStatus status = attempt({"sync everything"}); status != ok) return status;
  for (InodeNumber number = 0; number < disk_->inodes_.size(); ++number) {
    disk_->sync_writes(number, inode(number).contents.unsynced());
  }
  disk_->sync_oldest_names(names().unsynced());
  return ok;
}

/// On ext4 the sync of any directory commits the whole journal.
void Device::sync_directory(std::string_view path, std::uint32_t count) {
  if (disk_->settings_.profile == DiskProfile::posix) {
    disk_->sync_names_in(path, count);
  } else {
    disk_->sync_oldest_names(count);
  }
}

DiskStatus Device::admit_store(std::string_view name, std::uint64_t size) {
  return attempt({"store", {}, name}, size);  // The old and the new need room at once.
}

DiskStatus Device::store(std::string_view path, std::string_view bytes) {
  if (const DiskStatus status = admit_store(path, bytes.size()); status != ok) return status;
  if (const Entry* entry = names().find(path)) {
    const std::uint32_t superseded = inode(entry->inode).contents.unsynced();
    if (superseded > 0) disk_->drop_writes(entry->inode, superseded);
    inode(entry->inode).contents.assign(bytes);
  } else {
    const std::string copy(bytes);  // A new inode may move the others, and so what `bytes` views.
    const DiskResult<InodeNumber> file = add_inode(path, /*directory=*/false);
    if (!file) return file.status;
    inode(file.value).contents.assign(copy);
  }
  sync_directory(parent_of(path), names().unsynced());
  return ok;
}

bool Device::read_fails(InodeNumber file) {
  const bool fails = !disk_->fenced_ && fault("io-error", budget_->errors);
  if (fails) trace_fault(file, "I/O error in a read of");
  return fails;
}

void Device::open(InodeNumber number) {
  if (number != root_inode) ++inode(number).handles;
}

/// An error here is the late news of a write that did not reach the disk.
DiskStatus Device::close(InodeNumber number) {
  if (disk_->fenced_) return crashed;
  const std::uint32_t unsynced = number == root_inode ? 0 : inode(number).contents.unsynced();
  const bool fails = unsynced > 0 && fault("io-error", budget_->errors);
  if (fails) {
    trace_fault(number, "I/O error, which drops the unsynced data, in the close of");
    disk_->drop_writes(number, unsynced);
  }
  release(number);
  return fails ? io_error : ok;
}

void Device::release(InodeNumber number) {
  if (number == root_inode) return;
  SIMCHECK_ASSERT(is_open(number));
  if (--inode(number).handles == 0 && inode(number).links == 0) disk_->free_unreachable_inodes();
}

}  // namespace simcheck::detail::disk
