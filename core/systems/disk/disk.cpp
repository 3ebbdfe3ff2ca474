#include <algorithm>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/disk/disk.hpp>

namespace simcheck {

using detail::disk::Entry;
using detail::disk::Inode;
using detail::disk::Sync;

namespace {

/// Adjusts a count of the oldest unsynced changes, once the very oldest are gone.
void discount(std::uint32_t& count, std::uint32_t gone) { count -= std::min(count, gone); }

/// The same where the changes at these positions are gone.
void discount(std::uint32_t& count, const std::vector<std::uint32_t>& gone) {
  count -= static_cast<std::uint32_t>(std::ranges::lower_bound(gone, count) - gone.begin());
}

Word rule_for_names(DiskProfile profile) {
  if (profile == DiskProfile::ext4) return "disk: names become durable as on ext4";
  if (profile == DiskProfile::ordered)
    return "disk: names become durable in order, when any directory is synced";
  return "disk: names become durable only as POSIX promises";
}

Word rule_for_tears(const DiskSettings& settings) {
  if (!settings.atomic_sectors) return "disk: a write can tear at any byte";
  if (settings.sector_size == 512) return "disk: a write tears only between sectors of 512 bytes";
  return Word::intern(
      fmt::format("disk: a write tears only between sectors of {} bytes", settings.sector_size));
}

/// A pass says nothing of a harsher disk, so the summary names this one. It also says if no write
/// was ever torn, whether the budget, the size of the writes or chance was the cause.
void state_rules(Step& step, const DiskSettings& settings) {
  for (const Word rule : detail::disk::rules_in_words(settings)) step.assumption(rule);
  detail::model::context_of(step).tally->faults["torn-write"] += 0;
}

}  // namespace

std::array<Word, 3> detail::disk::rules_in_words(const DiskSettings& settings) {
  return {rule_for_names(settings.profile), rule_for_tears(settings),
          settings.garbage ? Word("disk: a file can grow by garbage")
                           : Word("disk: a file never grows by garbage")};
}

Value detail::disk::sizes_of_files(const Disk& disk) {
  Value sizes = Value::object();
  for (const Entry& entry : disk.names_.visible()) {
    if (entry.directory) continue;
    const std::uint64_t size = disk.inodes_[entry.inode].contents.size();
    sizes.add(disk.names_.path_of(entry), Value::atom(fmt::format("{} bytes", size)));
  }
  return sizes;
}

Disk::Disk(const DiskSettings& settings) : settings_(settings) { loaded(); }

void Disk::lose_power(Step& step, DiskBudget& budget) {
  const detail::disk::PowerLoss loss{step, budget, settings_};
  state_rules(step, settings_);
  names_.lose_power(loss);
  count_links();

  // Files go by inode, since the names of temporary files differ from one process to the next.
  std::vector<InodeNumber> files;
  for (const Entry& entry : names_.visible()) {
    if (!entry.directory) files.push_back(entry.inode);
  }
  if (!detail::disk::has_old_rules(step)) {
    std::ranges::sort(files);
    files.erase(std::ranges::unique(files).begin(), files.end());
  }
  for (const InodeNumber file : files) {
    detail::disk::FileContents& contents = inodes_[file].contents;
    const std::string name = step.trace() != nullptr ? names_.path_of(file).value_or("") : "";
    contents.lose_power(loss, name);
    if (contents.size() > 0 && detail::disk::strikes(step, "bit-rot", budget.bit_rot,
                                                     detail::disk::PowerLoss::damage_odds)) {
      contents.flip_a_bit(step);
      if (Trace* trace = step.trace()) trace->mark({}, "io-fault", "a bit flips in " + name);
    }
  }
  for (Inode& inode : inodes_) inode.names_with_sync = inode.names_with_data_sync = 0;
  end_process();
}

void Disk::end_process() {
  for (Inode& inode : inodes_) inode.handles = 0;
  syncs_.clear();
  free_unreachable_inodes();
  fenced_ = false;
  ++process_;
}

void Disk::declare_faults(Check& check, const DiskBudget& budget) {
  if (budget.crashes > 0) check.declare_fault("crash-in-io");
  if (budget.damage > 0) check.declare_fault("torn-write");
  if (budget.damage > 0) check.declare_fault("reordered-writes");
  if (budget.errors > 0) check.declare_fault("io-error");
  if (budget.full > 0) check.declare_fault("disk-full");
  if (budget.lying_syncs > 0) check.declare_fault("lying-sync");
  if (budget.bit_rot > 0) check.declare_fault("bit-rot");
}

std::optional<std::string_view> Disk::peek(std::string_view path) const {
  const Entry* entry = names_.find(detail::disk::canonical_path(path));
  if (entry == nullptr || entry->directory) return std::nullopt;
  return inodes_[entry->inode].contents.visible().view(0, DiskIo::to_the_end);
}

void Disk::loaded() {
  if (const std::string why = settings_.validate(); !why.empty()) throw InputError(why);
  const auto is_used = [this](InodeNumber inode) {
    return inode < inodes_.size() && inodes_[inode].used;
  };
  names_.for_each_entry([&is_used](const Entry& entry) {
    if (is_used(entry.inode)) return;
    throw InputError(
        fmt::format("a name on the disk refers to inode {}, which is free", entry.inode));
  });
  for (const Inode& inode : inodes_) {
    if (std::max(inode.names_with_sync, inode.names_with_data_sync) > names_.unsynced()) {
      throw InputError("an inode waits for more changes to names than are unsynced");
    }
  }
  for (const std::optional<Sync>& sync : syncs_) {
    if (!sync) continue;
    const bool fits = sync->inode == detail::disk::root_inode
                          ? sync->directory && sync->writes == 0
                          : is_used(sync->inode) && inodes_[sync->inode].handles > 0 &&
                                sync->writes <= inodes_[sync->inode].contents.unsynced();
    if (!fits || sync->names > names_.unsynced()) {
      throw InputError("a sync in progress covers what the disk does not have");
    }
  }
  count_links();
}

/// The lowest free number, so that like histories give equal states.
Disk::InodeNumber Disk::allocate_inode() {
  auto free = std::ranges::find(inodes_, false, &Inode::used);
  if (free == inodes_.end()) free = inodes_.emplace(free);
  free->used = true;
  return static_cast<InodeNumber>(free - inodes_.begin());
}

void Disk::free_unreachable_inodes() {
  for (Inode& inode : inodes_) inode.used = inode.handles > 0;
  names_.for_each_entry([this](const Entry& entry) { inodes_[entry.inode].used = true; });
  while (!inodes_.empty() && !inodes_.back().used) inodes_.pop_back();
  for (Inode& inode : inodes_) {
    if (!inode.used) inode = {};
  }
}

void Disk::count_links() {
  for (Inode& inode : inodes_) inode.links = 0;
  for (const Entry& entry : names_.visible()) ++inodes_[entry.inode].links;
}

void Disk::sync_writes(InodeNumber file, std::uint32_t count) {
  inodes_[file].contents.sync(count);
  discount_writes(file, count);
}

void Disk::sync_range(InodeNumber file, std::uint64_t begin, std::uint64_t end) {
  const std::vector<std::uint32_t> synced = inodes_[file].contents.sync_range(begin, end);
  for (std::optional<Sync>& sync : syncs_) {
    if (sync && sync->inode == file) discount(sync->writes, synced);
  }
}

void Disk::drop_writes(InodeNumber file, std::uint32_t count) {
  inodes_[file].contents.drop(count);
  discount_writes(file, count);
}

void Disk::discount_writes(InodeNumber file, std::uint32_t count) {
  for (std::optional<Sync>& sync : syncs_) {
    if (sync && sync->inode == file) discount(sync->writes, count);
  }
}

void Disk::sync_oldest_names(std::uint32_t count) {
  if (count == 0) return;
  names_.sync_oldest(count);
  for (Inode& inode : inodes_) {
    discount(inode.names_with_sync, count);
    discount(inode.names_with_data_sync, count);
  }
  for (std::optional<Sync>& sync : syncs_) {
    if (sync) discount(sync->names, count);
  }
  free_unreachable_inodes();
}

void Disk::sync_names_in(std::string_view directory, std::uint32_t count) {
  if (count == 0) return;
  const std::vector<std::uint32_t> synced = names_.sync(directory, count);
  for (std::optional<Sync>& sync : syncs_) {
    if (sync) discount(sync->names, synced);
  }
  free_unreachable_inodes();
}

}  // namespace simcheck
