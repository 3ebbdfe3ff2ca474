#include <algorithm>

#include <simcheck/core/systems/disk/directories.hpp>

namespace simcheck::detail::disk {
namespace {

using Entry = Directories::Entry;

auto place_of(const std::vector<Entry>& entries, std::string_view path) {
  return std::ranges::lower_bound(entries, path, std::less<>(), &Entry::path);
}

void set_name(std::vector<Entry>& entries, const Entry& named) {
  std::erase_if(entries, [&named](const Entry& entry) {
    return entry.inode == named.inode || entry.path == named.path;
  });
  if (!named.path.empty()) entries.insert(place_of(entries, named.path), named);
}

}  // namespace

std::string_view parent_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

bool Directories::Change::touches(std::string_view directory) const {
  return (!entry.path.empty() && parent_of(entry.path) == directory) ||
         (!old_path.empty() && parent_of(old_path) == directory);
}

bool Directories::Change::crosses_directories() const {
  return !entry.path.empty() && !old_path.empty() && parent_of(entry.path) != parent_of(old_path);
}

const Entry* Directories::find(std::string_view path) const {
  const auto place = place_of(visible_, path);
  return place != visible_.end() && place->path == path ? &*place : nullptr;
}

bool Directories::is_directory(std::string_view path) const {
  const Entry* entry = find(path);
  return path.empty() || (entry != nullptr && entry->directory);
}

void Directories::change(Entry entry, std::string_view old_path) {
  unsynced_.push_back({std::move(entry), std::string(old_path)});
  set_name(visible_, unsynced_.back().entry);
}

void Directories::sync(std::string_view directory) {
  // A move between directories may rest on any change before it, so it takes them all along.
  std::size_t taken_along = 0;
  for (std::size_t index = 0; index < unsynced_.size(); ++index) {
    const Change& change = unsynced_[index];
    if (change.touches(directory) && change.crosses_directories()) taken_along = index;
  }
  std::vector<Change> left;
  for (std::size_t index = 0; index < unsynced_.size(); ++index) {
    Change& change = unsynced_[index];
    if (index < taken_along || change.touches(directory)) {
      set_name(durable_, change.entry);
    } else {
      left.push_back(std::move(change));
    }
  }
  unsynced_ = std::move(left);
}

void Directories::sync_all() {
  if (unsynced_.empty()) return;
  durable_ = visible_;
  unsynced_.clear();
}

void Directories::lose_power(const Hazards& hazards) {
  if (unsynced_.empty()) return;
  Step& step = hazards.step;
  const std::size_t count = unsynced_.size();
  const std::size_t kept = step.one_of("names-kept", count + 1);
  const bool reordered = hazards.settings.profile == DiskProfile::posix && count - kept > 1 &&
                         hazards.damages("reordered-names");
  for (std::size_t index = 0; index < count; ++index) {
    const Change& change = unsynced_[index];
    if (index < kept || (reordered && index > kept && step.flip("name-kept"))) {
      set_name(durable_, change.entry);
    } else if (change.old_path.empty()) {
      step.log("the creation of {} is lost", change.entry.path);
    } else if (change.entry.path.empty()) {
      step.log("the removal of {} is lost", change.old_path);
    } else {
      step.log("the renaming of {} to {} is lost", change.old_path, change.entry.path);
    }
  }
  unsynced_.clear();

  // A directory sorts before its contents, which are lost with it.
  visible_.clear();
  for (const Entry& entry : durable_) {
    if (is_directory(parent_of(entry.path))) visible_.push_back(entry);
  }
  durable_ = visible_;
}

}  // namespace simcheck::detail::disk
