#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <string>
#include <system_error>

#include <simcheck/core/systems/linux/files/disk_file.hpp>
#include <simcheck/core/systems/linux/files/mappings.hpp>
#include <simcheck/core/systems/linux/groups.hpp>

namespace simcheck::detail::sys {
namespace {

std::int64_t or_throw(std::int64_t result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "a mapped file's copy");
  return result;
}

void write_to_copy(int descriptor, std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto done =
        or_throw(pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    offset += done;
    bytes.remove_prefix(done);
  }
}

Address end_of(Address address, std::uint64_t length) {
  return address + ((length + page_size - 1) & ~(page_size - 1));
}

bool is_shared(const Context& context) { return (context.argument(3) & MAP_SHARED) != 0; }

/// The kernel writes back each page on its own, so each that differs is one write.
void write_back_range(disk::Device& device, disk::InodeNumber file, off_t begin,
                      std::string_view mapped) {
  std::string spare;
  for (std::size_t at = 0; at < mapped.size(); at += page_size) {
    const std::string_view now = mapped.substr(at, page_size);
    const std::string_view before =
        device.inode(file).contents.visible().view(begin + at, now.size(), spare);
    if (now == before || now.size() != before.size()) continue;
    const auto first = std::ranges::mismatch(now, before).in1;
    const auto last = std::mismatch(now.rbegin(), now.rend(), before.rbegin()).first.base();
    device.write_back(file, begin + at + (first - now.begin()), {first, last});
  }
}

}  // namespace

Mappings::~Mappings() {
  for (const auto& [file, copy] : copies_) close(copy.descriptor);
}

Mappings::Copy& Mappings::copy_of(disk::Device& device, disk::InodeNumber file) {
  if (const auto found = copies_.find(file); found != copies_.end()) return found->second;
  const auto descriptor = static_cast<int>(or_throw(memfd_create("simcheck", MFD_CLOEXEC)));
  Copy& copy = copies_[file] = {descriptor};
  device.open(file);
  const disk::Bytes& bytes = device.inode(file).contents.visible();
  resized(file, bytes.size());
  for (const auto& extent : bytes.extents(0, bytes.size())) {
    write_to_copy(descriptor, extent.offset, extent.bytes);
  }
  return copy;
}

Result Mappings::map(Context& context) {
  if ((context.argument(3) & MAP_ANONYMOUS) != 0) return Result::native();
  if (context.argument(5) % page_size != 0) return Result::error(EINVAL);
  const auto [file, otherwise] = file_operand(context, 4, ENODEV);
  if (file == nullptr) return otherwise;
  if (context.argument(1) == 0 || (context.argument(3) & MAP_TYPE) == 0) {
    return Result::error(EINVAL);
  }
  const bool stores = is_shared(context) && (context.argument(2) & PROT_WRITE) != 0;
  if (!is_readable(*file) || (stores && !is_writable(*file))) return Result::error(EACCES);
  if (file->is_directory()) return Result::error(ENODEV);
  if ((context.argument(3) & MAP_SYNC) != 0 &&
      (context.argument(3) & MAP_TYPE) == MAP_SHARED_VALIDATE) {
    return Result::error(EOPNOTSUPP);
  }
  Copy& copy = copy_of(device_of(context), file->inode());
  copy.may_change = copy.may_change || (is_shared(context) && is_writable(*file));
  return Result::mapped(copy.descriptor);
}

void Mappings::note(Context& context, Address address) {
  const int process = context.process.id;
  std::optional<Region> region;
  if (context.call.number == SYS_mremap) {
    const Address old = context.argument(0);
    const auto moved = std::ranges::find_if(regions_, [&](const Region& other) {
      return other.process == process && other.begin <= old && old < other.end;
    });
    if (moved == regions_.end()) return;
    region = {process,
              address,
              end_of(address, context.argument(2)),
              moved->file,
              moved->offset + (old - moved->begin),
              moved->shared};
    forget(process, old, end_of(old, context.argument(1)));
  } else if (const auto* file =
                 context.process.descriptors.find_as<DiskFile>(context.argument<int>(4))) {
    region = {process,
              address,
              end_of(address, context.argument(1)),
              file->inode(),
              context.argument(5),
              is_shared(context)};
  }
  if (!region) return;
  forget(process, region->begin, region->end);
  regions_.push_back(*region);
}

void Mappings::forget(int process, Address begin, Address end) {
  std::vector<Region> remains;
  std::erase_if(regions_, [&](const Region& region) {
    if (region.process != process || region.end <= begin || end <= region.begin) return false;
    if (region.begin < begin) remains.emplace_back(region).end = begin;
    if (end < region.end) {
      Region& rest = remains.emplace_back(region);
      rest.offset += end - region.begin;
      rest.begin = end;
    }
    return true;
  });
  regions_.insert(regions_.end(), remains.begin(), remains.end());
}

void Mappings::unmap(Context& context, Address begin, Address end) {
  std::vector<disk::InodeNumber> files;
  for (const Region& region : regions_) {
    if (region.begin < end && begin < region.end) files.push_back(region.file);
  }
  forget(context.process.id, begin, end);
  for (const disk::InodeNumber file : files) {
    const auto copy = copies_.find(file);
    if (copy == copies_.end() || std::ranges::count(regions_, file, &Region::file) > 0) continue;
    write_back(device_of(context), file);
    close(copy->second.descriptor);
    copies_.erase(copy);
    device_of(context).release(file);
  }
}

Result Mappings::sync(Context& context) {
  const Address begin = context.argument(0);
  const Address end = end_of(begin, context.argument(1));
  const int flags = context.argument<int>(2);
  const bool waits = (flags & MS_SYNC) != 0;
  if (begin % page_size != 0 || (flags & ~(MS_SYNC | MS_ASYNC | MS_INVALIDATE)) != 0 ||
      (waits && (flags & MS_ASYNC) != 0)) {
    return Result::error(EINVAL);
  }
  Result result = Result::native();
  for (const Region& region : regions_) {
    if (region.process != context.process.id || region.end <= begin || end <= region.begin)
      continue;
    result = Result::of(0);
    if (!region.shared) continue;
    write_back(device_of(context), region.file);
    if (!waits) continue;
    result = result_of(device_of(context).sync_range(
        region.file, region.offset + (std::max(begin, region.begin) - region.begin),
        region.offset + (std::min(end, region.end) - region.begin), /*data_only=*/true));
    if (!result.succeeded()) break;
  }
  return result;
}

std::vector<std::pair<Address, Address>> Mappings::ranges() const {
  std::vector<std::pair<Address, Address>> all;
  all.reserve(regions_.size());
  for (const Region& region : regions_) all.emplace_back(region.begin, region.end);
  return all;
}

void Mappings::write_back(disk::Device& device, disk::InodeNumber file) const {
  const auto copy = copies_.find(file);
  if (copy == copies_.end() || !copy->second.may_change) return;
  const int descriptor = copy->second.descriptor;
  std::string bytes;
  for (off_t begin = lseek(descriptor, 0, SEEK_DATA); begin >= 0;) {
    const off_t end = or_throw(lseek(descriptor, begin, SEEK_HOLE));
    bytes.resize(end - begin);
    bytes.resize(or_throw(pread(descriptor, bytes.data(), bytes.size(), begin)));
    write_back_range(device, file, begin, bytes);
    begin = lseek(descriptor, begin + std::ssize(bytes), SEEK_DATA);
  }
}

void Mappings::write_back_all(disk::Device& device) const {
  for (const auto& [file, copy] : copies_) write_back(device, file);
}

void Mappings::written(disk::InodeNumber file, std::uint64_t offset, std::string_view bytes) const {
  if (const auto copy = copies_.find(file); copy != copies_.end()) {
    write_to_copy(copy->second.descriptor, offset, bytes);
  }
}

void Mappings::resized(disk::InodeNumber file, std::uint64_t size) const {
  if (const auto copy = copies_.find(file); copy != copies_.end()) {
    or_throw(ftruncate(copy->second.descriptor, static_cast<off_t>(size)));
  }
}

}  // namespace simcheck::detail::sys
