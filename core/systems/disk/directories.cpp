#include <algorithm>
#include <functional>
#include <set>
#include <span>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/disk/directories.hpp>

namespace simcheck::detail::disk {
namespace {

auto place_of(auto& entries, std::string_view path) {
  return std::ranges::lower_bound(entries, path, std::less<>(), &Entry::path);
}

}  // namespace

std::string_view canonical_path(std::string_view path) {
  while (path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  return path == "." ? std::string_view() : path;
}

std::string_view parent_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_well_formed(std::string_view path) {
  const std::string_view name = name_of(path);
  return !name.empty() && name != "." && name != "..";
}

bool Directories::Change::touches(std::string_view key) const {
  return (!entry.path.empty() && parent_of(entry.path) == key) ||
         (!old_path.empty() && parent_of(old_path) == key);
}

bool Directories::Change::crosses_directories() const {
  return !entry.path.empty() && !old_path.empty() && parent_of(entry.path) != parent_of(old_path);
}

std::string Directories::Change::describe() const {
  if (old_path.empty()) return (entry.link == 0 ? "create " : "link ") + entry.path;
  if (entry.path.empty()) return "remove " + old_path;
  return fmt::format("rename {} to {}", old_path, entry.path);
}

void Directories::Change::apply_to(std::vector<Entry>& entries) const {
  if (!old_path.empty()) {
    const auto is_same_link = [this](const Entry& other) {
      return other.inode == entry.inode && other.link == entry.link;
    };
    // If an earlier renaming was lost, the link is under an older name.
    auto old = place_of(entries, old_path);
    if (old == entries.end() || !is_same_link(*old)) {
      old = std::ranges::find_if(entries, is_same_link);
    }
    if (old != entries.end()) entries.erase(old);
  }
  if (entry.path.empty()) return;
  const auto place = place_of(entries, entry.path);
  if (place != entries.end() && place->path == entry.path) {
    *place = entry;
  } else {
    entries.insert(place, entry);
  }
}

const Entry* Directories::find_filed(std::string_view filed_path) const {
  const auto place = place_of(visible_, filed_path);
  return place != visible_.end() && place->path == filed_path ? &*place : nullptr;
}

std::string Directories::filed_path_of(std::string_view path) const {
  std::string filed;
  for (std::size_t slash = path.find('/'); slash != std::string_view::npos;
       slash = path.find('/')) {
    const Entry* parent = find_filed(filed.append(path.substr(0, slash)));
    if (parent == nullptr || !parent->directory) return {};
    filed.assign(parent->key()).append("/");
    path.remove_prefix(slash + 1);
  }
  return filed.append(path);
}

const Entry* Directories::find(std::string_view path) const {
  const bool is_in_root = path.find('/') == std::string_view::npos;
  return is_in_root ? find_filed(path) : find_filed(filed_path_of(path));
}

bool Directories::is_directory(std::string_view path) const {
  if (path.empty()) return true;
  const Entry* entry = find(path);
  return entry != nullptr && entry->directory;
}

std::string_view Directories::key_of(std::string_view directory) const {
  SIMCHECK_ASSERT(is_directory(directory));
  return directory.empty() ? directory : find(directory)->key();
}

std::vector<const Entry*> Directories::list(std::string_view directory) const {
  const std::string_view key = key_of(directory);
  const std::string prefix = key.empty() ? "" : std::string(key) + '/';
  std::vector<const Entry*> entries;
  auto entry = place_of(visible_, prefix);
  for (; entry != visible_.end() && entry->path.starts_with(prefix); ++entry) {
    if (parent_of(entry->path) == key) entries.push_back(&*entry);
  }
  return entries;
}

std::optional<std::string> Directories::path_of(InodeNumber inode) const {
  if (inode == root_inode) return "";
  const auto entry = std::ranges::find(visible_, inode, &Entry::inode);
  return entry == visible_.end() ? std::nullopt : std::optional(path_of(*entry));
}

std::string Directories::path_of(const Entry& entry) const {
  std::string path(name_of(entry.path));
  std::string_view key = parent_of(entry.path);
  // The bound matters only for a snapshot in which directories contain each other.
  for (std::size_t depth = 0; !key.empty() && depth < visible_.size(); ++depth) {
    const auto parent = std::ranges::find_if(
        visible_, [key](const Entry& other) { return other.directory && other.key() == key; });
    if (parent == visible_.end()) break;
    path = fmt::format("{}/{}", name_of(parent->path), path);
    key = parent_of(parent->path);
  }
  return path;
}

std::string Directories::unused_key(std::string key) const {
  std::set<std::string_view> used;
  for_each_entry([&](const Entry& entry) {
    if (entry.directory && entry.key().starts_with(key)) used.insert(entry.key());
    if (entry.path.starts_with(key)) used.insert(parent_of(entry.path));
  });
  while (used.contains(key)) key += '\'';
  return key;
}

void Directories::create(std::string_view path, InodeNumber inode, bool directory,
                         const Step& step) {
  Entry entry{filed_path_of(path), inode, directory};
  if (directory && !has_old_rules(step)) entry.own_key = unused_key(entry.path);
  change(std::move(entry), {}, step);
}

void Directories::link(std::string_view path, InodeNumber inode, const Step& step) {
  Entry link{filed_path_of(path), inode, /*directory=*/false, /*link=*/1};
  for_each_entry([&link](const Entry& entry) {
    if (entry.inode == link.inode) link.link = std::max(link.link, entry.link + 1);
  });
  change(std::move(link), {}, step);
}

void Directories::rename(std::string_view from, std::string_view to, const Step& step) {
  Entry entry = *find(from);
  if (entry.directory) entry.own_key = entry.key();
  std::string old_path = std::exchange(entry.path, filed_path_of(to));
  change(std::move(entry), std::move(old_path), step);
}

void Directories::remove(std::string_view path, const Step& step) {
  Entry entry = *find(path);
  std::string old_path = std::exchange(entry.path, {});
  change(std::move(entry), std::move(old_path), step);
}

void Directories::change(Entry entry, std::string old_path, const Step& step) {
  SIMCHECK_ASSERT(!entry.path.empty() || !old_path.empty());
  if (entry.own_key == entry.path) entry.own_key.clear();
  unsynced_.push_back({std::move(entry), std::move(old_path), step.number()});
  unsynced_.back().apply_to(visible_);
}

void Directories::sync_oldest(std::uint32_t count) {
  SIMCHECK_ASSERT(count <= unsynced_.size());
  for (const Change& change : std::span(unsynced_).first(count)) change.apply_to(durable_);
  unsynced_.erase(unsynced_.begin(), unsynced_.begin() + count);
}

std::vector<std::uint32_t> Directories::sync(std::string_view directory, std::uint32_t count) {
  SIMCHECK_ASSERT(count <= unsynced_.size());
  const std::string_view key = key_of(directory);
  // A move between directories may rest on any change before it, so it takes them all along.
  std::uint32_t taken_along = 0;
  for (std::uint32_t index = 0; index < count; ++index) {
    const Change& change = unsynced_[index];
    if (change.touches(key) && change.crosses_directories()) taken_along = index;
  }
  std::vector<std::uint32_t> synced;
  std::vector<Change> left;
  for (std::uint32_t index = 0; index < unsynced_.size(); ++index) {
    Change& change = unsynced_[index];
    if (index < taken_along || (index < count && change.touches(key))) {
      change.apply_to(durable_);
      synced.push_back(index);
    } else {
      left.push_back(std::move(change));
    }
  }
  unsynced_ = std::move(left);
  return synced;
}

void Directories::lose_power(const PowerLoss& loss) {
  if (unsynced_.empty()) return;
  Step& step = loss.step;
  const std::size_t count = unsynced_.size();
  const std::size_t in_order = step.one_of("names-kept", count + 1);
  const bool reordered = loss.settings.profile == DiskProfile::posix && count - in_order > 1 &&
                         loss.damages("reordered-names");
  for (std::size_t index = 0; index < count; ++index) {
    const Change& change = unsynced_[index];
    // A directory that moved out of order could end up inside itself.
    const bool may_overtake =
        reordered && !(change.entry.directory && change.crosses_directories());
    const bool kept =
        index < in_order || (may_overtake && index > in_order && step.flip("name-kept"));
    if (kept) change.apply_to(durable_);
    if (Trace* trace = step.trace()) {
      trace->mark_at(change.step, {}, kept ? Word("kept") : Word("lost"), change.describe());
    }
  }
  unsynced_.clear();
  drop_unreachable();
  visible_ = durable_;
}

/// What a directory contains is lost with it.
void Directories::drop_unreachable() {
  std::set<std::string, std::less<>> reached = {""};
  const auto is_reached = [&reached](const Entry& entry) {
    return reached.contains(parent_of(entry.path));
  };
  for (std::size_t before = 0; before != reached.size();) {
    before = reached.size();
    for (const Entry& entry : durable_) {
      if (entry.directory && is_reached(entry)) reached.insert(entry.key());
    }
  }
  std::erase_if(durable_, std::not_fn(is_reached));
}

}  // namespace simcheck::detail::disk
