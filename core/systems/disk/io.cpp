#include <algorithm>

#include <simcheck/core/systems/disk/disk.hpp>

namespace simcheck {

using detail::disk::canonical_path;
using detail::disk::InodeNumber;
using detail::disk::parent_of;
using enum DiskStatus;

namespace {

std::uint64_t growth_to(std::uint64_t size, const detail::disk::FileContents& file) {
  return size - std::min<std::uint64_t>(size, file.visible().size());
}

bool is_well_formed(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return !name.empty() && name != "." && name != "..";
}

}  // namespace

bool DiskIo::crash_point() {
  if (!disk_.fenced_ && hazards_.strikes("crash-in-io", hazards_.budget.crashes)) disk_.fence();
  return disk_.fenced_;
}

DiskStatus DiskIo::mishap(std::uint64_t growth) {
  if (crash_point()) return crashed;
  if (disk_.trouble_ == io_error) return io_error;
  if (strikes_with_error()) return begin_trouble(io_error);
  if (growth == 0) return ok;
  if (disk_.trouble_ == full) return full;
  if (disk_.settings_.capacity != 0 && growth > disk_.room()) return full;
  return hazards_.strikes("disk-full", hazards_.budget.full) ? begin_trouble(full) : ok;
}

DiskStatus DiskIo::begin_trouble(DiskStatus trouble) {
  if (hazards_.step.flip("lasting", {1, 4})) disk_.trouble_ = trouble;
  return trouble;
}

DiskResult<InodeNumber> DiskIo::find(File file) const {
  if (file.handle) {
    const auto [inode, process] = *file.handle;
    const bool is_open = process == disk_.process_ && inode < disk_.inodes_.size() &&
                         disk_.inodes_[inode].handles > 0;
    return {is_open ? ok : invalid, inode};
  }
  const std::string_view path = canonical_path(file.path);
  const detail::disk::Directories::Entry* entry = disk_.names_.find(path);
  if (entry == nullptr) return {path.empty() ? invalid : not_found};
  return {entry->directory ? invalid : ok, entry->inode};
}

DiskResult<InodeNumber> DiskIo::find_or_create(File file) {
  if (disk_.fenced_) return {crashed};
  const DiskResult<InodeNumber> found = find(file);
  if (found.status != not_found) return found;
  if (const DiskStatus status = mishap(); status != ok) return {status};
  return create(canonical_path(file.path), /*directory=*/false);
}

DiskResult<InodeNumber> DiskIo::create(std::string_view path, bool directory) {
  if (!is_well_formed(path)) return {invalid};
  if (!disk_.names_.is_directory(parent_of(path))) return {not_found};
  const InodeNumber inode = disk_.allocate_inode();
  disk_.names_.change({std::string(path), inode, directory}, {});
  return {ok, inode};
}

DiskResult<std::string_view> DiskIo::read(File file, std::uint64_t offset, std::size_t length) {
  const DiskResult<InodeNumber> inode = find(file);
  if (!inode) return {inode.status};
  if (!disk_.fenced_ && strikes_with_error()) return {io_error};
  const std::string_view bytes = contents(inode.value).visible();
  return {ok, bytes.substr(std::min<std::uint64_t>(offset, bytes.size()), length)};
}

DiskResult<std::uint64_t> DiskIo::size(File file) {
  const DiskResult<InodeNumber> inode = find(file);
  return {inode.status, inode ? contents(inode.value).visible().size() : 0};
}

DiskStatus DiskIo::write(File file, std::uint64_t offset, std::string_view bytes) {
  return write_at(file, offset, bytes);
}

DiskStatus DiskIo::append(File file, std::string_view bytes) {
  return write_at(file, std::nullopt, bytes);
}

DiskStatus DiskIo::write_at(File file, std::optional<std::uint64_t> offset,
                            std::string_view bytes) {
  DiskResult<InodeNumber> inode = disk_.fenced_ ? DiskResult<InodeNumber>{crashed} : find(file);
  std::string copy;
  if (inode.status == not_found) {
    // A new inode may move the others, and `bytes` may be a view of one.
    copy = bytes;
    bytes = copy;
    inode = find_or_create(file);
  }
  if (!inode || bytes.empty()) return inode.status;

  detail::disk::FileContents& target = contents(inode.value);
  const std::uint64_t start = offset.value_or(target.visible().size());
  if (start > detail::disk::max_file_size || bytes.size() > detail::disk::max_file_size - start)
    return full;
  const DiskBudget before = hazards_.budget;
  const DiskStatus status = mishap(growth_to(start + bytes.size(), target));
  if (status == ok) {
    target.write(start, bytes);
  } else if (hazards_.budget.errors < before.errors || hazards_.budget.full < before.full) {
    const detail::disk::TearPoints points(disk_.settings_, start, bytes.size());
    const std::size_t done = hazards_.step.one_of("partly-written", points.size() + 1);
    if (done > 0) target.write(start, bytes.substr(0, points[done - 1]));
  }
  return status;
}

DiskStatus DiskIo::truncate(File file, std::uint64_t size) {
  const DiskResult<InodeNumber> inode = find_or_create(file);
  if (!inode) return inode.status;
  if (size > detail::disk::max_file_size) return full;
  const DiskStatus status = mishap(growth_to(size, contents(inode.value)));
  if (status == ok) contents(inode.value).truncate(size);
  return status;
}

DiskStatus DiskIo::sync(File file) {
  if (disk_.fenced_) return crashed;
  const DiskResult<InodeNumber> inode = find(file);
  if (!inode) return inode.status;
  detail::disk::FileContents& target = contents(inode.value);
  const DiskStatus status = mishap();
  if (status == io_error && target.has_unsynced() && hazards_.step.flip("dirty-data-dropped")) {
    target.forget_unsynced();
  }
  if (status != ok) return status;
  if (target.has_unsynced() && hazards_.strikes("lying-sync", hazards_.budget.lying_syncs)) {
    return ok;
  }
  target.sync();
  if (disk_.settings_.profile == DiskProfile::ext4) sync_names({});
  return ok;
}

DiskStatus DiskIo::store(std::string_view path, std::string_view bytes) {
  if (disk_.fenced_) return crashed;
  DiskResult<InodeNumber> inode = find(path);
  if (inode.status == invalid) return invalid;
  if (bytes.size() > detail::disk::max_file_size) return full;
  const DiskStatus status = mishap(bytes.size());  // The old and the new need room at once.
  if (status != ok) return status;
  path = canonical_path(path);
  if (inode) {
    contents(inode.value).assign(bytes);
  } else {
    const std::string copy(bytes);  // As in `write_at`.
    inode = create(path, /*directory=*/false);
    if (!inode) return inode.status;
    contents(inode.value).assign(copy);
  }
  sync_names(parent_of(path));
  return ok;
}

DiskResult<FileHandle> DiskIo::hand_out(DiskResult<InodeNumber> inode) {
  if (!inode) return {inode.status};
  ++disk_.inodes_[inode.value].handles;
  return {ok, {inode.value, disk_.process_}};
}

DiskResult<FileHandle> DiskIo::open(std::string_view path) { return hand_out(find(path)); }

DiskResult<FileHandle> DiskIo::open_or_create(std::string_view path) {
  return hand_out(find_or_create(path));
}

DiskStatus DiskIo::close(FileHandle file) {
  if (disk_.fenced_) return crashed;
  if (!find(file)) return invalid;
  // An error here is the late news of a write that did not reach the disk.
  detail::disk::Inode& inode = disk_.inodes_[file.inode];
  const bool fails = inode.contents.has_unsynced() && strikes_with_error();
  if (fails) inode.contents.forget_unsynced();
  if (--inode.handles == 0) disk_.free_unreachable_inodes();
  return fails ? io_error : ok;
}

bool DiskIo::exists(std::string_view path) const { return find(path).status != not_found; }

DiskResult<std::vector<std::string>> DiskIo::list(std::string_view directory) const {
  directory = canonical_path(directory);
  if (!disk_.names_.is_directory(directory)) return {exists(directory) ? invalid : not_found};
  std::vector<std::string> names;
  for (const detail::disk::Directories::Entry& entry : disk_.names_.visible()) {
    if (parent_of(entry.path) == directory) {
      names.push_back(entry.path.substr(entry.path.rfind('/') + 1));
    }
  }
  return {ok, std::move(names)};
}

DiskStatus DiskIo::make_directory(std::string_view path) {
  if (disk_.fenced_) return crashed;
  path = canonical_path(path);
  if (exists(path)) return disk_.names_.is_directory(path) ? ok : invalid;
  if (const DiskStatus status = mishap(); status != ok) return status;
  return create(path, /*directory=*/true).status;
}

DiskStatus DiskIo::rename(std::string_view from, std::string_view to) {
  if (disk_.fenced_) return crashed;
  from = canonical_path(from);
  to = canonical_path(to);
  const DiskResult<InodeNumber> inode = find(from);
  if (!inode || from == to) return inode.status;
  if (!is_well_formed(to) || disk_.names_.is_directory(to)) return invalid;
  if (!disk_.names_.is_directory(parent_of(to))) return not_found;
  const DiskStatus status = mishap();
  if (status == ok) disk_.names_.change({std::string(to), inode.value}, from);
  return status;
}

DiskStatus DiskIo::remove(std::string_view path) {
  if (disk_.fenced_) return crashed;
  path = canonical_path(path);
  const detail::disk::Directories::Entry* entry = disk_.names_.find(path);
  if (entry == nullptr) return path.empty() ? invalid : not_found;
  if (entry->directory && !list(path).value.empty()) return invalid;
  const DiskStatus status = mishap();
  if (status == ok) disk_.names_.change({{}, entry->inode, entry->directory}, path);
  return status;
}

DiskStatus DiskIo::sync_directory(std::string_view directory) {
  if (disk_.fenced_) return crashed;
  directory = canonical_path(directory);
  if (!disk_.names_.is_directory(directory)) return exists(directory) ? invalid : not_found;
  const DiskStatus status = mishap();
  if (status == ok) sync_names(directory);
  return status;
}

void DiskIo::sync_names(std::string_view directory) {
  if (!disk_.names_.has_unsynced()) return;
  if (disk_.settings_.profile == DiskProfile::posix) {
    disk_.names_.sync(directory);
  } else {
    disk_.names_.sync_all();
  }
  disk_.free_unreachable_inodes();
}

}  // namespace simcheck
