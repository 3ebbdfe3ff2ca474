#include <algorithm>

#include <simcheck/core/systems/disk/disk.hpp>

namespace simcheck {

using detail::disk::canonical_path;
using detail::disk::Entry;
using detail::disk::InodeNumber;
using enum DiskStatus;

namespace {

/// `read` returns a whole file as one view, so a file's size must fit in memory.
constexpr std::uint64_t max_file_size = std::uint64_t{1} << 30;

}  // namespace

DiskResult<InodeNumber> DiskIo::find(File file) const {
  if (file.handle) {
    const auto [inode, process] = *file.handle;
    return {process == device_.process() && device_.is_open(inode) ? ok : invalid, inode};
  }
  const std::string_view path = canonical_path(file.path);
  const Entry* entry = device_.names().find(path);
  if (entry == nullptr) return {path.empty() ? invalid : not_found};
  return {entry->directory ? invalid : ok, entry->inode};
}

DiskResult<InodeNumber> DiskIo::find_directory(std::string_view path) const {
  path = canonical_path(path);
  if (path.empty()) return {ok, detail::disk::root_inode};
  const Entry* entry = device_.names().find(path);
  if (entry == nullptr) return {not_found};
  return {entry->directory ? ok : invalid, entry->inode};
}

DiskResult<InodeNumber> DiskIo::find_or_create(File file) {
  if (fenced()) return {crashed};
  const DiskResult<InodeNumber> found = find(file);
  if (found.status != not_found) return found;
  return device_.create(canonical_path(file.path), /*directory=*/false);
}

DiskResult<std::string_view> DiskIo::read(File file, std::uint64_t offset, std::size_t length) {
  const DiskResult<InodeNumber> inode = find(file);
  if (!inode) return {inode.status};
  if (device_.read_fails(inode.value)) return {io_error};
  return {ok, device_.inode(inode.value).contents.visible().view(offset, length)};
}

DiskResult<std::uint64_t> DiskIo::size(File file) {
  const DiskResult<InodeNumber> inode = find(file);
  return {inode.status, inode ? device_.inode(inode.value).contents.size() : 0};
}

DiskStatus DiskIo::write(File file, std::uint64_t offset, std::string_view bytes) {
  return write_at(file, offset, bytes);
}

DiskStatus DiskIo::append(File file, std::string_view bytes) {
  return write_at(file, std::nullopt, bytes);
}

DiskStatus DiskIo::write_at(File file, std::optional<std::uint64_t> offset,
                            std::string_view bytes) {
  if (fenced()) return crashed;
  DiskResult<InodeNumber> inode = find(file);
  std::string copy;
  if (inode.status == not_found) {
    // A new inode may move the others, and `bytes` may be a view of one.
    copy = bytes;
    bytes = copy;
    inode = find_or_create(file);
  }
  if (!inode || bytes.empty()) return inode.status;
  const std::uint64_t start = offset ? *offset : device_.inode(inode.value).contents.size();
  if (start > max_file_size || bytes.size() > max_file_size - start) return full;
  return device_.write(inode.value, start, bytes).status;
}

DiskStatus DiskIo::truncate(File file, std::uint64_t size) {
  const DiskResult<InodeNumber> inode = find_or_create(file);
  if (!inode) return inode.status;
  return size > max_file_size ? full : device_.truncate(inode.value, size);
}

DiskStatus DiskIo::sync(File file) {
  if (fenced()) return crashed;
  const DiskResult<InodeNumber> inode = find(file);
  return inode ? device_.sync(device_.sync_of_file(inode.value)) : inode.status;
}

DiskStatus DiskIo::sync_directory(std::string_view directory) {
  if (fenced()) return crashed;
  const DiskResult<InodeNumber> inode = find_directory(directory);
  return inode ? device_.sync(device_.sync_of_directory(inode.value)) : inode.status;
}

DiskResult<SyncTicket> DiskIo::begin_sync(File file) {
  if (fenced()) return {crashed};
  const DiskResult<InodeNumber> inode = find(file);
  if (!inode) return {inode.status};
  return {ok, begin(device_.sync_of_file(inode.value))};
}

DiskResult<SyncTicket> DiskIo::begin_sync_directory(std::string_view directory) {
  if (fenced()) return {crashed};
  const DiskResult<InodeNumber> inode = find_directory(directory);
  if (!inode) return {inode.status};
  return {ok, begin(device_.sync_of_directory(inode.value))};
}

/// The lowest free slot, so that like histories give equal states.
SyncTicket DiskIo::begin(const detail::disk::Sync& covered) {
  auto& syncs = device_.disk().syncs_;
  auto slot = std::ranges::find_if(syncs, [](const auto& sync) { return !sync; });
  if (slot == syncs.end()) slot = syncs.emplace(slot);
  *slot = covered;
  device_.open(covered.inode);
  return {static_cast<std::uint32_t>(slot - syncs.begin()), device_.process()};
}

DiskStatus DiskIo::finish_sync(SyncTicket ticket) {
  if (fenced()) return crashed;
  auto& syncs = device_.disk().syncs_;
  if (ticket.process != device_.process() || ticket.slot >= syncs.size()) return invalid;
  const std::optional<detail::disk::Sync> covered = std::exchange(syncs[ticket.slot], {});
  if (!covered) return invalid;
  while (!syncs.empty() && !syncs.back()) syncs.pop_back();
  const DiskStatus status = device_.sync(*covered);
  device_.release(covered->inode);
  return status;
}

DiskStatus DiskIo::store(std::string_view path, std::string_view bytes) {
  if (fenced()) return crashed;
  if (find(path).status == invalid) return invalid;
  return bytes.size() > max_file_size ? full : device_.store(canonical_path(path), bytes);
}

DiskStatus DiskIo::admit_store(std::string_view name) { return device_.admit_store(name, 1); }

DiskResult<FileHandle> DiskIo::hand_out(DiskResult<InodeNumber> inode) {
  if (!inode) return {inode.status};
  device_.open(inode.value);
  return {ok, {inode.value, device_.process()}};
}

DiskResult<FileHandle> DiskIo::open(std::string_view path) { return hand_out(find(path)); }

DiskResult<FileHandle> DiskIo::open_or_create(std::string_view path) {
  return hand_out(find_or_create(path));
}

DiskStatus DiskIo::close(FileHandle file) {
  if (fenced()) return crashed;
  return find(file) ? device_.close(file.inode) : invalid;
}

bool DiskIo::exists(std::string_view path) const { return find(path).status != not_found; }

DiskResult<std::vector<std::string>> DiskIo::list(std::string_view directory) const {
  if (const DiskResult<InodeNumber> inode = find_directory(directory); !inode) {
    return {inode.status};
  }
  std::vector<std::string> names;
  for (const Entry* entry : device_.names().list(canonical_path(directory))) {
    names.emplace_back(detail::disk::name_of(entry->path));
  }
  return {ok, std::move(names)};
}

DiskStatus DiskIo::make_directory(std::string_view path) {
  if (fenced()) return crashed;
  const DiskStatus status = find_directory(path).status;
  if (status != not_found) return status;
  return device_.create(canonical_path(path), /*directory=*/true).status;
}

DiskStatus DiskIo::rename(std::string_view from, std::string_view to) {
  if (fenced()) return crashed;
  from = canonical_path(from);
  to = canonical_path(to);
  const DiskResult<InodeNumber> inode = find(from);
  if (!inode || from == to) return inode.status;
  if (!detail::disk::is_well_formed(to) || device_.names().is_directory(to)) return invalid;
  if (!device_.names().is_directory(detail::disk::parent_of(to))) return not_found;
  return device_.rename(from, to);
}

DiskStatus DiskIo::remove(std::string_view path) {
  if (fenced()) return crashed;
  path = canonical_path(path);
  const Entry* entry = device_.names().find(path);
  if (entry == nullptr) return path.empty() ? invalid : not_found;
  if (entry->directory && !device_.names().list(path).empty()) return invalid;
  return device_.remove(path);
}

}  // namespace simcheck
