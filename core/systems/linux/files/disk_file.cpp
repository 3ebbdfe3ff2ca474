#include <dirent.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstring>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/core/systems/linux/files/disk_file.hpp>
#include <simcheck/core/systems/linux/files/file_system.hpp>
#include <simcheck/core/systems/linux/groups.hpp>

namespace simcheck::detail::sys {
namespace {

constexpr auto largest_size = static_cast<std::int64_t>(disk::largest_file);

ino_t serial_number(disk::InodeNumber inode) { return inode == disk::root_inode ? 2 : inode + 11; }

void touch(Context& context, disk::InodeNumber file) {
  device_of(context).inode(file).modified = context.host.clock().realtime();
}

}  // namespace

Result result_of(DiskStatus status) {
  switch (status) {
    case DiskStatus::ok:
      return Result::of(0);
    case DiskStatus::not_found:
      return Result::error(ENOENT);
    case DiskStatus::invalid:
      return Result::error(EINVAL);
    case DiskStatus::full:
      return Result::error(ENOSPC);
    case DiskStatus::io_error:
    case DiskStatus::crashed:
      break;
  }
  return Result::error(EIO);
}

void describe_inode(Context& context, disk::InodeNumber inode, bool directory,
                    struct stat& status) {
  static const disk::Inode root{.mode = 0755, .links = 1};
  const disk::Inode& file = inode == disk::root_inode ? root : device_of(context).inode(inode);
  status.st_dev = context.host.device;
  status.st_ino = serial_number(inode);
  status.st_mode = (directory ? S_IFDIR : S_IFREG) | file.mode;
  status.st_nlink = file.links;  // A directory with one link says nothing of its subdirectories.
  status.st_uid = context.host.user;
  status.st_gid = context.host.group;
  status.st_size = static_cast<off_t>(directory ? page_size : file.contents.size());
  status.st_blksize = page_size;
  status.st_blocks = (status.st_size + 511) / 512;
  status.st_mtim = {file.modified / 1'000'000'000, file.modified % 1'000'000'000};
  status.st_atim = status.st_ctim = status.st_mtim;
}

Result resize_file(Context& context, disk::InodeNumber file, std::int64_t size) {
  if (size > largest_size) return Result::error(EFBIG);
  Mappings& mappings = context.host.files().mappings;
  mappings.write_back(device_of(context), file);
  const DiskStatus status = device_of(context).truncate(file, size);
  if (status == DiskStatus::ok) {
    mappings.resized(file, size);
    touch(context, file);
  }
  return result_of(status);
}

FileOperand file_operand(Context& context, std::size_t index, int error_for_others) {
  auto [file, otherwise] = descriptor_operand(context, index);
  if (file == nullptr) return {nullptr, std::move(otherwise)};
  return {dynamic_cast<DiskFile*>(file), Result::error(error_for_others)};
}

std::int64_t DiskFile::size(Context& context) const {
  if (directory_) return page_size;
  return static_cast<std::int64_t>(device_of(context).inode(inode_).contents.size());
}

bool DiskFile::suits_direct_io(Context& context, const Buffers& buffers,
                               std::int64_t position) const {
  const std::uint32_t sector = device_of(context).disk().settings().sector_size;
  return (flags() & O_DIRECT) == 0 || (position % sector == 0 && buffers.aligned_to(sector));
}

bool DiskFile::is_interrupted(Context& context, std::string_view what) const {
  CallBudget* budget = context.host.budget;
  if (budget == nullptr || !device_of(context).fault("interrupted", budget->interrupts)) {
    return false;
  }
  device_of(context).trace_fault(inode_, what);
  return true;
}

void DiskFile::maybe_shorten(Context& context, std::string& bytes) const {
  disk::Device& device = device_of(context);
  const std::size_t unit = (flags() & O_DIRECT) != 0 ? device.disk().settings().sector_size : 1;
  CallBudget* budget = context.host.budget;
  if (budget == nullptr || bytes.size() <= unit) return;
  if (!device.fault("short-write", budget->short_writes)) return;
  bytes.resize(unit * (1 + context.step.one_of("short-write-length", (bytes.size() / unit) - 1)));
  device.trace_fault(inode_, "a short write to");
}

Result DiskFile::read(Context& context, const Buffers& buffers) {
  return read_at(context, buffers, std::nullopt);
}

Result DiskFile::write(Context& context, const Buffers& buffers) {
  return write_at(context, buffers, std::nullopt, flags());
}

Result DiskFile::read_at(Context& context, const Buffers& buffers,
                         std::optional<std::int64_t> position) {
  if (directory_) return Result::error(EISDIR);
  const std::int64_t start = position.value_or(offset_);
  if (buffers.size() == 0 || start >= size(context)) return Result::of(0);
  if (!suits_direct_io(context, buffers, start)) return Result::error(EINVAL);
  if (is_interrupted(context, "EINTR in a read of")) return Result::error(EINTR);
  disk::Device& device = device_of(context);
  if (device.read_fails(inode_)) return Result::error(EIO);
  context.host.files().mappings.write_back(device, inode_);
  std::string spare;
  const std::string_view bytes =
      device.inode(inode_).contents.visible().view(start, buffers.size(), spare);
  if (!buffers.scatter(bytes)) return Result::error(EFAULT);
  if (!position) offset_ += std::ssize(bytes);
  return Result::of(std::ssize(bytes));
}

Result DiskFile::write_at(Context& context, const Buffers& buffers,
                          std::optional<std::int64_t> position, int flags) {
  if (buffers.size() == 0) return Result::of(0);
  // Linux appends even where a position is given.
  const std::int64_t start = (flags & O_APPEND) != 0 ? size(context) : position.value_or(offset_);
  if (start >= largest_size) return Result::error(EFBIG);
  if (!suits_direct_io(context, buffers, start)) return Result::error(EINVAL);
  std::optional<std::string> bytes = buffers.gather(0, largest_size - start);
  if (!bytes) return Result::error(EFAULT);
  if (is_interrupted(context, "EINTR in a write to")) return Result::error(EINTR);
  maybe_shorten(context, *bytes);
  Result written = put(context, start, *bytes);
  if (!written.succeeded()) return written;
  if ((flags & O_DSYNC) != 0) {
    const bool data_only = (flags & O_SYNC) != O_SYNC;
    const DiskStatus status =
        device_of(context).sync_range(inode_, start, start + written.value, data_only);
    if (status != DiskStatus::ok) return result_of(status);
  }
  if (!position) offset_ = start + written.value;
  return written;
}

/// A write that fails after its first bytes returns their number, as it does on Linux.
Result DiskFile::put(Context& context, std::int64_t position, std::string_view bytes) const {
  Mappings& mappings = context.host.files().mappings;
  mappings.write_back(device_of(context), inode_);
  const auto [status, done] = device_of(context).write(inode_, position, bytes);
  if (done == 0) return result_of(status);
  mappings.written(inode_, position, bytes.substr(0, done));
  touch(context, inode_);
  return Result::of(static_cast<std::int64_t>(done));
}

Result DiskFile::zero(Context& context, std::int64_t begin, std::int64_t end) const {
  context.host.files().mappings.write_back(device_of(context), inode_);
  std::vector<std::pair<std::int64_t, std::size_t>> ranges;
  for (const auto& [offset, bytes] :
       device_of(context).inode(inode_).contents.visible().extents(begin, end)) {
    ranges.emplace_back(offset, bytes.size());
  }
  for (const auto& [offset, length] : ranges) {
    Result written = put(context, offset, std::string(length, '\0'));
    if (!written.succeeded()) return written;
    if (std::cmp_less(written.value, length)) return Result::error(EIO);
  }
  return Result::of(0);
}

/// A file system may report a whole file as data, and this one does.
Result DiskFile::seek(Context& context, std::int64_t distance, int whence) {
  std::int64_t target = distance;
  if (whence == SEEK_DATA || whence == SEEK_HOLE) {
    if (distance < 0 || distance >= size(context)) return Result::error(ENXIO);
    if (whence == SEEK_HOLE) target = size(context);
  } else if (whence == SEEK_CUR || whence == SEEK_END) {
    const std::int64_t base = whence == SEEK_CUR ? offset_ : size(context);
    if (__builtin_add_overflow(base, distance, &target)) return Result::error(EINVAL);
  } else if (whence != SEEK_SET) {
    return Result::error(EINVAL);
  }
  if (target < 0 || target > largest_size) return Result::error(EINVAL);
  offset_ = target;
  return Result::of(target);
}

Result DiskFile::sync(Context& context, bool data_only) const {
  disk::Device& device = device_of(context);
  if (directory_) return result_of(device.sync(device.sync_of_directory(inode_)));
  context.host.files().mappings.write_back(device, inode_);
  return result_of(device.sync(device.sync_of_file(inode_, data_only)));
}

/// Names come in the order of their hashes, as on ext4, so code that forgets to sort them shows it.
void DiskFile::take_listing(Context& context, const std::string& path) {
  const disk::Directories& names = device_of(context).names();
  const disk::Entry* parent = names.find(disk::parent_of(path));
  listing_ = {{".", inode_, true},
              {"..", parent != nullptr ? parent->inode : disk::root_inode, true}};
  for (const disk::Entry* entry : names.list(path)) {
    listing_.push_back({std::string(disk::name_of(entry->path)), entry->inode, entry->directory});
  }
  std::ranges::sort(listing_.begin() + 2, listing_.end(), {},
                    [](const Listed& listed) { return base::hash_bytes(listed.name); });
}

Result DiskFile::list(Context& context, Address buffer, std::uint64_t capacity) {
  if (!directory_) return Result::error(ENOTDIR);
  const std::optional<std::string> path = device_of(context).names().path_of(inode_);
  if (!path) return Result::error(ENOENT);
  if (offset_ == 0 || listing_.empty()) take_listing(context, *path);
  std::string records;
  std::int64_t next = offset_;
  for (; next < std::ssize(listing_); ++next) {
    const Listed& listed = listing_[next];
    dirent64 record = {};
    record.d_ino = serial_number(listed.inode);
    record.d_off = next + 1;
    record.d_reclen = (offsetof(dirent64, d_name) + listed.name.size() + 8) & 0xfff8;
    record.d_type = listed.directory ? DT_DIR : DT_REG;
    listed.name.copy(record.d_name, sizeof record.d_name - 1);
    if (records.size() + record.d_reclen > capacity) break;
    records.append(reinterpret_cast<const char*>(&record), record.d_reclen);
  }
  if (records.empty() && next < std::ssize(listing_)) return Result::error(EINVAL);
  if (!context.memory.write(buffer, records.data(), records.size())) return Result::error(EFAULT);
  offset_ = next;
  return Result::of(std::ssize(records));
}

void DiskFile::describe(Context& context, struct stat& status) const {
  describe_inode(context, inode_, directory_, status);
}

Result DiskFile::control(Context& context, std::uint64_t request, Address argument) {
  if (request == FIONREAD && !directory_) {
    const bool stored = context.memory.store(argument, static_cast<int>(size(context) - offset_));
    return Result::error(stored ? 0 : EFAULT);
  }
  const bool is_for_terminals = _IOC_TYPE(request) == 'T';
  if (is_for_terminals) return Result::error(ENOTTY);
  return Result::not_modelled(fmt::format("ioctl with request {:#x}", request));
}

/// POSIX drops all of a process's locks on a file when it closes any descriptor for it.
int DiskFile::release(Context& context) {
  context.host.files().locks.release(inode_, {.process = context.process.id});
  return OpenFile::release(context);
}

int DiskFile::closed(Context& context) {
  context.host.files().locks.release(inode_, {.file = this});
  context.host.files().locks.release(inode_, {.file = this, .by_flock = true});
  // On a local file system, an error in writing back is reported by the next sync and never here.
  device_of(context).release(inode_);
  return 0;
}

}  // namespace simcheck::detail::sys
