#include <fmt/format.h>

#include <algorithm>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/explore/reduction/stubborn_sets.hpp>

namespace simcheck::detail::explore::reduction {
namespace {

bool can_affect(const Footprint& writer, const Footprint& other) {
  const auto overlaps = [&writer](const std::vector<Word>& parts) {
    return std::ranges::find_first_of(writer.written, parts) != writer.written.end();
  };
  return writer.unknown() || other.unknown() || overlaps(other.read) || overlaps(other.written);
}

}  // namespace

StubbornSets::StubbornSets(const Catalogue& catalogue, bool checked) {
  for (const auto& [action, footprint] : catalogue.entries()) {
    if (!by_key_.emplace(action.key(), entries_.size()).second) {
      throw base::UsageError(fmt::format("the model's catalogue has {} twice", action.text()));
    }
    Entry& entry = entries_.emplace_back();
    entry.visible = checked && can_affect(footprint, catalogue.check());
    std::size_t index = 0;
    for (const Catalogue::Entry& other : catalogue.entries()) {
      const bool enables = can_affect(other.footprint, footprint);
      if (enables) entry.enablers.push_back(index);
      if (enables || can_affect(footprint, other.footprint)) entry.conflicts.push_back(index);
      ++index;
    }
  }
}

const std::vector<bool>& StubbornSets::choose(const Actions& enabled) {
  for (const std::size_t index : listed_) entries_[index].enabled = false;
  listed_.clear();
  for (const Action& action : enabled) {
    const auto found = by_key_.find(action.key());
    if (found == by_key_.end()) {
      throw base::UsageError(fmt::format(
          "--partial-order needs every action in the model's catalogue, and {} is not there",
          action.text()));
    }
    listed_.push_back(found->second);
    entries_[found->second].enabled = true;
  }

  chosen_.assign(enabled.size(), true);
  std::size_t fewest = enabled.size();
  for (std::size_t seed = 0; seed < enabled.size() && fewest > 1; ++seed) {
    // A set of faults alone would pass by the states in which runs end.
    if (enabled[seed].fault) continue;
    if (const std::size_t size = close(listed_[seed], fewest); size < fewest) {
      fewest = size;
      for (std::size_t i = 0; i < enabled.size(); ++i) chosen_[i] = entries_[listed_[i]].included;
    }
  }
  return chosen_;
}

std::size_t StubbornSets::close(std::size_t seed, std::size_t limit) {
  for (const std::size_t member : members_) entries_[member].included = false;
  members_.assign(1, seed);
  entries_[seed].included = true;
  std::size_t size = 0;
  for (std::size_t next = 0; next < members_.size(); ++next) {
    const Entry& entry = entries_[members_[next]];
    if (entry.enabled && (entry.visible || ++size >= limit)) return limit;
    for (const std::size_t other : entry.enabled ? entry.conflicts : entry.enablers) {
      if (!std::exchange(entries_[other].included, true)) members_.push_back(other);
    }
  }
  return size;
}

}  // namespace simcheck::detail::explore::reduction
