#include <algorithm>

#include <simcheck/properties/explore/reduction/dpor.hpp>

namespace simcheck::detail::explore::reduction {
namespace {

/// Being enabled is state too, so a step writes the key of each action that it takes, enables or
/// disables. One that it disables never runs on this path, so no race would ever ask for it.
void note_changes(Fork& fork, const Fork& next) {
  fork.touched.everything = fork.faults[fork.action];  // Whether it comes at all is a choice.
  fork.touched.accesses.push_back({fork.key(), true});
  fork.enables.clear();
  const auto compare = [&](std::uint64_t key) {
    const auto left = std::ranges::count(fork.keys, key) - (key == fork.key() ? 1 : 0);
    const auto now = std::ranges::count(next.keys, key);
    if (now != left) fork.touched.accesses.push_back({key, true});
    if (now < left) fork.want(key);
    if (now > 0 && left == 0) fork.enables.push_back(key);
  };
  std::ranges::for_each(fork.keys, compare);
  std::ranges::for_each(next.keys, compare);
}

/// Makes sure that the fork of `earlier` tries some step that begins a run in which the last step
/// of the path comes before that one.
void reverse_race(std::vector<Fork>& path, std::size_t earlier) {
  std::vector<std::size_t> movable;  // The steps that can all go before `earlier`.
  std::vector<std::uint64_t> openers;
  for (std::size_t later = earlier + 1; later < path.size(); ++later) {
    const std::vector<bool>& follows = path[later].follows;
    if (follows[earlier] && later + 1 < path.size()) continue;
    if (std::ranges::none_of(movable, [&](std::size_t step) { return follows[step]; })) {
      openers.push_back(path[later].key());
    }
    movable.push_back(later);
  }
  Fork& fork = path[earlier];
  if (std::ranges::any_of(openers, [&](std::uint64_t key) { return fork.covers(key); })) return;
  if (std::ranges::any_of(openers, [&](std::uint64_t key) { return fork.want(key); })) return;
  for (const std::uint64_t key : fork.keys) fork.want(key);
}

}  // namespace

void note_races(std::vector<Fork>& path, Fork& next) {
  Fork& last = path.back();
  note_changes(last, next);
  last.touched_by_key.add(last.touched);
  for (const Fork::Sleeper& sleeper : last.sleepers) {
    if (!sleeper.touched.conflicts_with(last.touched)) next.sleepers.push_back(sleeper);
  }

  std::vector<std::size_t> rivals;  // Steps that come before the last with nothing in between.
  last.follows.assign(path.size() - 1, false);
  for (std::size_t earlier = path.size() - 1; earlier-- > 0;) {
    const Fork& fork = path[earlier];
    if (last.follows[earlier] || !fork.touched.conflicts_with(last.touched)) continue;
    last.follows[earlier] = true;
    for (std::size_t step = 0; step < earlier; ++step) {
      if (fork.follows[step]) last.follows[step] = true;
    }
    if (std::ranges::find(fork.enables, last.key()) == fork.enables.end())
      rivals.push_back(earlier);
  }
  for (const std::size_t earlier : rivals) reverse_race(path, earlier);
}

bool Touched::conflicts_with(const Touched& other) const {
  if (everything || other.everything) return true;
  for (const model::Access& ours : accesses) {
    for (const model::Access& theirs : other.accesses) {
      if (ours.object == theirs.object && (ours.writes || theirs.writes)) return true;
    }
  }
  return false;
}

void Touched::add(const Touched& other) {
  everything = everything || other.everything;
  for (const model::Access& access : other.accesses) {
    const auto known = std::ranges::find(accesses, access.object, &model::Access::object);
    if (known == accesses.end()) {
      accesses.push_back(access);
    } else {
      known->writes = known->writes || access.writes;
    }
  }
}

void Touched::clear() {
  accesses.clear();
  everything = false;
}

Fork::Fork(const Actions& enabled) : status(enabled.size(), Status::needless) {
  for (const Action& listed : enabled) {
    keys.push_back(listed.key());
    faults.push_back(listed.fault);
  }
}

bool Fork::pick_first(bool reduce) {
  for (const std::uint64_t candidate : keys) {
    if (reduce && is_asleep(candidate)) continue;
    want(candidate);
    if (reduce) break;
  }
  const auto first = std::ranges::find(status, Status::wanted);
  action = static_cast<std::size_t>(first - status.begin());
  return first != status.end();
}

bool Fork::pick_next() {
  status[action] = Status::done;
  for (std::size_t like = action + 1; like < keys.size(); ++like) {
    if (keys[like] == key()) {
      action = like;
      return true;
    }
  }
  sleepers.push_back({key(), std::exchange(touched_by_key, {})});
  const auto next = std::ranges::find(status, Status::wanted);
  action = static_cast<std::size_t>(next - status.begin());
  return next != status.end();
}

bool Fork::want(std::uint64_t wanted) {
  if (is_asleep(wanted)) return true;
  bool enabled = false;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i] != wanted) continue;
    enabled = true;
    if (status[i] == Status::needless) status[i] = Status::wanted;
  }
  return enabled;
}

bool Fork::covers(std::uint64_t wanted) const {
  const auto index = static_cast<std::size_t>(std::ranges::find(keys, wanted) - keys.begin());
  return index < keys.size() && (status[index] != Status::needless || is_asleep(wanted));
}

bool Fork::is_asleep(std::uint64_t wanted) const {
  return std::ranges::find(sleepers, wanted, &Sleeper::key) != sleepers.end();
}

std::size_t Fork::waiting() const {
  return static_cast<std::size_t>(std::ranges::count(status, Status::wanted)) - 1;
}

}  // namespace simcheck::detail::explore::reduction
