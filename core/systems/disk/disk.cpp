#include <algorithm>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/disk/disk.hpp>

namespace simcheck {

std::string_view detail::disk::canonical_path(std::string_view path) {
  while (path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  return path == "." ? std::string_view() : path;
}

Disk::Disk(const DiskSettings& settings) : settings_(settings) { loaded(); }

void Disk::lose_power(Step& step, DiskBudget& budget) {
  const detail::disk::Hazards hazards{step, budget, settings_};
  names_.lose_power(hazards);
  for (const detail::disk::Directories::Entry& entry : names_.visible()) {
    detail::disk::FileContents& contents = inodes_[entry.inode].contents;
    contents.lose_power(hazards, entry.path);
    if (!contents.visible().empty() &&
        hazards.strikes("bit-rot", budget.bit_rot, detail::disk::Hazards::damage_odds)) {
      contents.rot(step);
    }
  }
  end_process();
}

void Disk::end_process() {
  for (detail::disk::Inode& inode : inodes_) inode.handles = 0;
  free_unreachable_inodes();
  fenced_ = false;
  ++process_;
}

void Disk::declare_faults(Check& check, const DiskBudget& budget) {
  if (budget.crashes > 0) check.declare_fault("crash-in-io");
  if (budget.errors > 0) check.declare_fault("io-error");
  if (budget.full > 0) check.declare_fault("disk-full");
  if (budget.lying_syncs > 0) check.declare_fault("lying-sync");
  if (budget.bit_rot > 0) check.declare_fault("bit-rot");
}

std::optional<std::string_view> Disk::peek(std::string_view path) const {
  const detail::disk::Directories::Entry* entry = names_.find(detail::disk::canonical_path(path));
  if (entry == nullptr || entry->directory) return std::nullopt;
  return inodes_[entry->inode].contents.visible();
}

void Disk::loaded() const {
  if (const std::string why = settings_.validate(); !why.empty()) throw InputError(why);
  names_.for_each_inode([this](detail::disk::InodeNumber inode) {
    if (inode >= inodes_.size() || !inodes_[inode].used) {
      throw InputError(fmt::format("a name on the disk refers to inode {}, which is free", inode));
    }
  });
}

/// The lowest free number, so that like histories give equal states.
detail::disk::InodeNumber Disk::allocate_inode() {
  auto free = std::ranges::find(inodes_, false, &detail::disk::Inode::used);
  if (free == inodes_.end()) free = inodes_.emplace(free);
  free->used = true;
  return static_cast<detail::disk::InodeNumber>(free - inodes_.begin());
}

void Disk::free_unreachable_inodes() {
  for (detail::disk::Inode& inode : inodes_) inode.used = inode.handles > 0;
  names_.for_each_inode([this](detail::disk::InodeNumber inode) { inodes_[inode].used = true; });
  for (detail::disk::Inode& inode : inodes_) {
    if (!inode.used) inode.contents.assign({});
  }
  while (!inodes_.empty() && !inodes_.back().used) inodes_.pop_back();
}

/// A file that has been removed and closed takes no room, even while its removal is unsynced.
std::uint64_t Disk::room() const {
  std::uint64_t taken = 0;
  for (const detail::disk::Inode& inode : inodes_) {
    if (inode.handles > 0) taken += inode.contents.visible().size();
  }
  for (const detail::disk::Directories::Entry& entry : names_.visible()) {
    const detail::disk::Inode& inode = inodes_[entry.inode];
    if (inode.handles == 0) taken += inode.contents.visible().size();
  }
  return settings_.capacity - std::min(taken, settings_.capacity);
}

}  // namespace simcheck
