#include "oracle.hpp"

#include <algorithm>

namespace raft {
namespace {

using simcheck::Check;
using simcheck::show;

bool holds(const Log& log, std::size_t position, const Entry& entry) {
  return position < log.size() && log[position] == entry;
}

std::size_t common_length(const Log& one, const Log& other) {
  return static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
}

}  // namespace

void Oracle::declare(Check& check) {
  for (const Word name :
       {Word("election-safety"), Word("leader-append-only"), Word("log-matching"),
        Word("leader-completeness"), Word("state-machine-safety"), Word("durability"),
        Word("commit-never-falls"), Word("match-never-falls")}) {
    check.declare(simcheck::PropertyKind::always, name);
  }
}

void Oracle::watch(Check& check, NodeId id, const Server& server) {
  LastSeen& last = sightings_[id.index];
  const Term leads = server.role == Role::leader ? server.term : 0;
  const bool log_changed = server.log != last.log;
  if (leads == last.leads && server.commit == last.commit && !log_changed) return;

  const bool is_new_leader = leads != 0 && leads != last.leads;
  const std::size_t committed_before = committed_.size();
  if (is_new_leader) watch_leader(check, id, leads);
  if (log_changed) watch_log(check, id, server);
  watch_commits(check, id, server);
  last.leads = leads;
  last.commit = server.commit;
  if (is_new_leader || committed_.size() > committed_before) require_complete_leaders(check);
}

void Oracle::watch_leader(Check& check, NodeId id, Term term) {
  const NodeId first = leaders_.try_emplace(term, id).first->second;
  check.always("election-safety", first == id, "{} and {} both lead term {}", show(first), show(id),
               term);
  if (leaders_.begin()->second != id) check.sometimes("leader-changes", true);
}

void Oracle::watch_log(Check& check, NodeId id, const Server& server) {
  LastSeen& last = sightings_[id.index];
  const bool lost_entries = common_length(last.log, server.log) < last.log.size();
  if (server.role == Role::leader && last.leads == server.term) {
    check.always("leader-append-only", !lost_entries, "n{} changed its own log while it led",
                 id.index + 1);
  }
  if (lost_entries) check.sometimes("entries-overwritten", true);
  last.log = server.log;

  for (NodeId other; other.index < sightings_.size(); ++other.index) {
    const Log& theirs = sightings_[other.index].log;
    const std::size_t common = common_length(server.log, theirs);
    for (std::size_t i = common; i < std::min(server.log.size(), theirs.size()); ++i) {
      check.always("log-matching", server.log[i].term != theirs[i].term,
                   "n{} and n{} have entry {} from term {}, but differ in entry {}", id.index + 1,
                   other.index + 1, i + 1, theirs[i].term, common + 1);
    }
  }
}

void Oracle::watch_commits(Check& check, NodeId id, const Server& server) {
  for (Index i = sightings_[id.index].commit; i < server.commit; ++i) {
    const Entry& applied = server.log.at(i);
    if (i == committed_.size()) committed_.push_back({applied, server.term});
    if (applied == committed_[i].entry) {
      check.always("state-machine-safety", true);  // The message is costly to make.
      continue;
    }
    check.fail("state-machine-safety",
               fmt::format("{} applied {} as entry {}, where another applied {}", show(id),
                           show(applied), i + 1, show(committed_[i].entry)));
  }
}

void Oracle::require_complete_leaders(Check& check) const {
  for (NodeId id; id.index < sightings_.size(); ++id.index) {
    const LastSeen& leader = sightings_[id.index];
    for (std::size_t i = 0; leader.leads != 0 && i < committed_.size(); ++i) {
      const auto& [entry, in_term] = committed_[i];
      if (leader.leads <= in_term) continue;
      check.always("leader-completeness", holds(leader.log, i, entry),
                   "n{} leads term {} without entry {} (log[{}]), which was committed in term {}",
                   id.index + 1, leader.leads, i + 1, i, in_term);
    }
  }
}

void Oracle::recovered(Check& check, NodeId id, const Log& log) const {
  const Log& before = sightings_[id.index].log;
  for (std::size_t i = 0; i < committed_.size(); ++i) {
    const Entry& entry = committed_[i].entry;
    if (!holds(before, i, entry)) continue;
    const auto has_it = [&](const LastSeen& server) { return holds(server.log, i, entry); };
    const bool is_safe =
        holds(log, i, entry) ||
        (std::ranges::count_if(sightings_, has_it) - 1) * 2 > std::ssize(sightings_);
    check.always("durability", is_safe,
                 "n{} came back without the committed entry {}, which no majority holds any more",
                 id.index + 1, i + 1);
  }
}

}  // namespace raft
