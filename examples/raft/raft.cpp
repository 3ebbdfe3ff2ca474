#include "raft.hpp"

#include <algorithm>

namespace raft {

Plan::Plan() {
  clients = 2;
  horizon = 1500;
  settle = 3000;
  disk.atomic_sectors = false;
  faults = {.crashes = 4,
            .kills = 1,
            .stops = 1,
            .pauses = 2,
            .partitions = 6,
            .cuts = 4,
            .drops = 50,
            .duplicates = 20,
            .drifts = 1,
            .disk = {.crashes = 2, .damage = 2, .errors = 1, .full = 1}};
  // Without pre-vote and check-quorum, Raft promises no progress under a lasting one-way cut.
  limits.outcasts = 2;
}

std::string Raft::validate(const Plan& plan) {
  if (plan.batch == 0) return "batch must be at least 1";
  if (plan.timeouts != 0 && plan.settle != 0) {
    return "a limit on timeouts rules out progress, so it needs settle=0";
  }
  return {};
}

void Raft::watch(const Cluster& cluster, NodeId id, simcheck::Step& step) {
  if (const auto* server = cluster.node<Server>(id)) {
    oracle.watch(step, id, *server);
  } else if (cluster.is_stable() && !cluster.node<Client>(id)->request &&
             std::ranges::count(served, id) == 0) {
    served.push_back(id);
  }
}

void Raft::check(const Cluster& cluster, simcheck::Check& check) const {
  if (cluster.is_stable()) check.eventually("progress", settled(cluster));
}

void Raft::declare(simcheck::Check& check) const {
  using enum simcheck::PropertyKind;
  Oracle::declare(check);
  history.declare(check);
  if (plan().settle > 0) check.declare(eventually, "progress");
  // Only what the plan leaves room for is demanded.
  if (plan().timeouts != 0 || plan().nodes < 3) return;
  check.declare(sometimes, "leader-changes");
  check.declare(sometimes, "entries-overwritten");
  if (plan().clients > 0) check.declare(sometimes, "get-sees-a-put");
}

/// Some leader has committed in its term, and every client has had an answer.
bool Raft::settled(const Cluster& cluster) const {
  // A node that `stabilise` left paused or down may come back by itself, and win an election.
  const auto can_lead = [&cluster](NodeId id) {
    if (!cluster.is_outcast(id)) return true;
    std::size_t in_touch = 0;
    for (const NodeId other : cluster.nodes()) {
      if (other == id || (cluster.reaches(id, other) && cluster.reaches(other, id))) ++in_touch;
    }
    return !cluster.is_paused(id) && 2 * in_touch > cluster.plan().nodes;
  };
  const auto leads_well = [&](NodeId id) {
    const auto* server = cluster.node<Server>(id);
    return server != nullptr && can_lead(id) && server->role == Role::leader &&
           server->term_at(server->commit) == server->term;
  };
  return served.size() == plan().clients && std::ranges::any_of(cluster.nodes(), leads_well);
}

/// How the servers stand to one another, without the numbers that only grow.
std::uint64_t Raft::abstract_state(const Cluster& cluster) const {
  std::uint64_t state = 0;
  for (const NodeId id : cluster.nodes()) {
    const auto* server = cluster.node<Server>(id);
    if (server == nullptr) continue;
    auto standing = static_cast<std::uint64_t>(server->role);
    standing += 4 * std::min<std::uint64_t>(server->last_index() - server->commit, 3);
    for (const NodeId other_id : cluster.nodes()) {
      const auto* other = cluster.node<Server>(other_id);
      if (other == nullptr) continue;
      const Index shared = std::min(server->last_index(), other->last_index());
      if (other->term > server->term) standing |= 16;
      if (other->last_index() > shared) standing |= 32;
      if (other->term_at(shared) > server->term_at(shared)) standing |= 64;
    }
    state += simcheck::Random(standing).next();  // A sum is the same in any order of the servers.
  }
  return state;
}

SIMCHECK_MODEL(Raft::Cluster, "raft").summary("Raft: elections, replication and a key-value store");

}  // namespace raft
