#pragma once

#include <vector>

#include "server.hpp"

namespace raft {

/// A server as it was after its last step, even if it has crashed since.
struct LastSeen {
  Term leads = 0;  // 0 if it was no leader.
  Log log;
  Index commit = 0;
  SIMCHECK_FIELDS(leads, log, commit)
};

struct Committed {
  Entry entry;
  Term in_term = 0;
  SIMCHECK_FIELDS(entry, in_term)
};

/// Sees every server, and holds them to the five guarantees of the paper's Figure 3.
class Oracle {
 public:
  explicit Oracle(std::uint32_t servers) : sightings_(servers) {}

  static void declare(simcheck::Check& check);

  void watch(simcheck::Check& check, NodeId id, const Server& server);
  /// A server has started with this log.
  void recovered(simcheck::Check& check, NodeId id, const Log& log) const;

 private:
  void watch_leader(simcheck::Check& check, NodeId id, Term term);
  void watch_log(simcheck::Check& check, NodeId id, const Server& server);
  void watch_commits(simcheck::Check& check, NodeId id, const Server& server);
  void require_complete_leaders(simcheck::Check& check) const;

  std::vector<LastSeen> sightings_;  // Stored snapshots use this name.
  std::map<Term, NodeId> leaders_;
  std::vector<Committed> committed_;

 public:
  SIMCHECK_FIELDS(per_node(sightings_), leaders_, committed_)
};

}  // namespace raft
