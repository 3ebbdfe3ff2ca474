// Viewstamped Replication Revisited (Liskov and Cowling, 2012), with view change, state transfer
// and recovery. The log is volatile; only the view and a count of boots are on the disk. Two of the
// planted bugs are what the paper itself says to do.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <simcheck/cluster.hpp>

namespace vr {

using simcheck::NodeId;
using Log = std::vector<int>;

struct Prepare {
  int view = 0;
  int position = 0;
  int value = 0;
  int commit = 0;
  SIMCHECK_FIELDS(view, position, value, commit)
};
struct PrepareOk {
  int view = 0;
  int length = 0;
  SIMCHECK_FIELDS(view, length)
};
struct StartViewChange {
  int view = 0;
  SIMCHECK_FIELDS(view)
};
struct DoViewChange {
  int view = 0;
  int last_normal = 0;
  Log log;
  SIMCHECK_FIELDS(view, last_normal, log)
};
/// Also the answer to GetState.
struct StartView {
  int view = 0;
  int commit = 0;
  Log log;
  SIMCHECK_FIELDS(view, commit, log)
};
struct GetState {
  int view = 0;
  SIMCHECK_FIELDS(view)
};
struct Recovery {
  int nonce = 0;
  SIMCHECK_FIELDS(nonce)
};
struct RecoveryResponse {
  int nonce = 0;
  StartView state;  // Only a primary gives its log.
  SIMCHECK_FIELDS(nonce, state)
};

struct Vr;
using Context = simcheck::Context<Vr>;

struct Replica {
  enum class Status : std::uint8_t { normal, view_change, recovering };

  void on_start(Context& context);
  void on_timer(Context& context, simcheck::Word name);
  void on_message(Context& context, NodeId from, const Prepare& prepare);
  void on_message(Context& context, NodeId from, const PrepareOk& ok);
  void on_message(Context& context, NodeId from, const StartViewChange& change);
  void on_message(Context& context, NodeId from, const DoViewChange& change);
  void on_message(Context& context, NodeId from, const StartView& start);
  void on_message(Context& context, NodeId from, const GetState& get);
  void on_message(Context& context, NodeId from, const Recovery& recovery);
  void on_message(Context& context, NodeId from, const RecoveryResponse& response);

  void enter(Context& context, int new_view, Status new_status);
  void begin_view_change(Context& context, int new_view);
  void adopt(Context& context, const StartView& state);
  void persist(Context& context) const;
  [[nodiscard]] int length() const { return static_cast<int>(log.size()); }

  Status status = Status::normal;
  int view = 0;
  int last_normal = 0;
  int commit = 0;
  int boots = 0;
  Log log;
  simcheck::NodeSet heard;  // Who has sent a DoViewChange or, in recovery, an answer.
  bool voted = false;
  DoViewChange best;
  int highest_view = 0;
  std::optional<StartView> recovered;
  SIMCHECK_FIELDS(status, view, last_normal, commit, boots, log, heard, voted, best, highest_view,
                  recovered)
};

/// There are always three replicas, so one answer and the replica itself make a quorum.
NodeId primary_of(int view) { return NodeId{static_cast<std::uint32_t>(view % 3)}; }

struct Vr {
  struct Plan : simcheck::ClusterPlan {
    Plan() { faults = {.crashes = 3, .partitions = 2, .drops = 5, .duplicates = 2}; }
    int requests = 2;
    int last_view = 2;  // No replica suspects the primary of this view.
    SIMCHECK_FIELDS(range(requests, 1, 8), range(last_view, 1, 6), fixed(horizon), network, faults)
  };
  enum class Bug : std::uint8_t {
    none,
    longest_log,      // A new primary takes the longest log, whatever its last normal view.
    truncates_early,  // State transfer cuts the log before the new state has come.
    forgets_view,     // The view is not kept on the disk.
  };
  using Message = std::variant<Prepare, PrepareOk, StartViewChange, DoViewChange, StartView,
                               GetState, Recovery, RecoveryResponse>;
  using Node = Replica;

  static std::string validate(const Plan& plan) {
    if (plan.nodes != 3 || plan.clients != 0) return "there must be three nodes and no clients";
    return plan.last_view <= 255 ? "" : "last_view must fit in a byte";
  }

  Vr(const Plan& plan, Bug planted)
      : bug(planted), requests(plan.requests), last_view(plan.last_view) {}

  static void declare(simcheck::Check& check) {
    check.declare(simcheck::PropertyKind::always, "commits-agree");
    check.declare(simcheck::PropertyKind::always, "primary-has-committed");
  }

  void watch(const simcheck::Cluster<Vr>& cluster, NodeId id, simcheck::Step& step) {
    const Replica& replica = *cluster.node(id);
    for (int position = 0; position < std::min(replica.commit, replica.length()); ++position) {
      if (position == std::ssize(committed)) {
        committed.emplace_back(replica.log[position], replica.view);
      }
      step.equal("commits-agree", committed[position].first, replica.log[position]);
    }
  }

  void check(const simcheck::Cluster<Vr>& cluster, simcheck::Check& check) const {
    for (const NodeId id : cluster.nodes()) {
      const Replica* replica = cluster.node(id);
      if (replica == nullptr || replica->status != Replica::Status::normal) continue;
      if (primary_of(replica->view) != id) continue;
      for (int position = 0; position < std::ssize(committed); ++position) {
        const auto [value, view] = committed[position];
        const bool has = position < replica->length() && replica->log[position] == value;
        check.always("primary-has-committed", has || replica->view < view,
                     "the primary of view {} lacks {}, committed in view {}", replica->view, value,
                     view);
      }
    }
  }

  Bug bug;
  int requests;
  int last_view;
  int issued = 0;
  std::vector<std::pair<int, int>> committed;  // A value, and the view in which it was committed.
  SIMCHECK_FIELDS(issued, committed)
};

void Replica::persist(Context& context) const {
  const int kept = context.system().bug == Vr::Bug::forgets_view ? 0 : view;
  const std::string bytes = {static_cast<char>(kept), static_cast<char>(boots)};
  if (context.disk().store("view", bytes) != simcheck::DiskStatus::ok) context.halt();
}

void Replica::enter(Context& context, int new_view, Status new_status) {
  view = new_view;
  status = new_status;
  if (status == Status::normal) last_normal = view;
  heard.clear();
  voted = false;
  best = {};
  highest_view = 0;
  recovered.reset();
  persist(context);
  context.cancel_timer("request");
  context.cancel_timer("suspect");
  const Vr& system = context.system();
  if (status == Status::normal && primary_of(view) == context.self()) {
    if (system.issued < system.requests) context.set_timer("request", 1, 100);
  } else if (status != Status::recovering && view < system.last_view) {
    context.set_timer("suspect", 50, 300);
  }
}

void Replica::on_start(Context& context) {
  const auto saved = context.disk().read("view");
  if (!saved) return enter(context, 0, Status::normal);
  boots = static_cast<unsigned char>(saved.value[1]) + 1;
  enter(context, static_cast<unsigned char>(saved.value[0]), Status::recovering);
  context.broadcast(Recovery{boots});
}

void Replica::on_timer(Context& context, simcheck::Word name) {
  if (name == "suspect") return begin_view_change(context, view + 1);
  Vr& system = context.system();
  if (system.issued == system.requests) return;
  log.push_back(++system.issued);
  context.broadcast(Prepare{view, length() - 1, log.back(), commit});
  if (system.issued < system.requests) context.set_timer("request", 1, 100);
}

void Replica::on_message(Context& context, NodeId from, const Prepare& prepare) {
  if (status == Status::recovering || prepare.view < view) return;
  if (prepare.view > view && context.system().bug == Vr::Bug::truncates_early) {
    log.resize(commit);
    enter(context, prepare.view, Status::normal);
  }
  if (prepare.view > view || status != Status::normal || prepare.position > length()) {
    return context.send(from, GetState{prepare.view});
  }
  if (prepare.position == length()) log.push_back(prepare.value);
  commit = std::max(commit, prepare.commit);
  context.send(from, PrepareOk{view, length()});
}

void Replica::on_message(Context& /*context*/, NodeId /*from*/, const PrepareOk& ok) {
  if (status == Status::normal && ok.view == view) commit = std::max(commit, ok.length);
}

void Replica::begin_view_change(Context& context, int new_view) {
  enter(context, new_view, Status::view_change);
  context.broadcast(StartViewChange{view});
}

void Replica::on_message(Context& context, NodeId /*from*/, const StartViewChange& change) {
  if (status == Status::recovering) return;
  if (change.view > view) begin_view_change(context, change.view);
  if (change.view != view || status != Status::view_change || std::exchange(voted, true)) return;
  const DoViewChange vote{view, last_normal, log};
  if (primary_of(view) == context.self()) return on_message(context, context.self(), vote);
  context.send(primary_of(view), vote);
}

void Replica::on_message(Context& context, NodeId from, const DoViewChange& change) {
  if (status == Status::recovering) return;
  if (change.view > view) begin_view_change(context, change.view);
  if (change.view != view || status != Status::view_change) return;
  const auto rank = [&context](const DoViewChange& vote) {
    const bool by_length = context.system().bug == Vr::Bug::longest_log;
    return std::pair(by_length ? 0 : vote.last_normal, vote.log.size());
  };
  if (heard.empty() || rank(change) > rank(best)) best = change;
  heard.insert(from);
  if (!heard.contains(context.self()) || heard.size() < context.majority()) return;
  log = best.log;
  commit = std::min(commit, length());
  enter(context, view, Status::normal);
  context.broadcast(StartView{view, commit, log});
}

void Replica::adopt(Context& context, const StartView& state) {
  log = state.log;
  commit = state.commit;
  enter(context, state.view, Status::normal);
  if (commit < length()) context.send(primary_of(view), PrepareOk{view, length()});
}

void Replica::on_message(Context& context, NodeId /*from*/, const StartView& start) {
  if (status == Status::recovering) return context.broadcast(Recovery{boots});
  if (start.view < view) return;
  if (start.view == view && status == Status::normal && start.log.size() <= log.size()) return;
  adopt(context, start);
}

void Replica::on_message(Context& context, NodeId from, const GetState& get) {
  if (status == Status::normal && get.view == view) {
    context.send(from, StartView{view, commit, log});
  }
}

void Replica::on_message(Context& context, NodeId from, const Recovery& recovery) {
  if (status != Status::normal) return;
  const bool leads = primary_of(view) == context.self();
  context.send(from,
               RecoveryResponse{recovery.nonce, {view, leads ? commit : 0, leads ? log : Log{}}});
}

void Replica::on_message(Context& context, NodeId from, const RecoveryResponse& response) {
  if (status != Status::recovering || response.nonce != boots) return;
  heard.insert(from);
  highest_view = std::max(highest_view, response.state.view);
  if (from == primary_of(response.state.view) && response.state.view == highest_view) {
    recovered = response.state;
  }
  if (heard.size() < context.majority() || !recovered) return;
  if (recovered->view == highest_view && highest_view >= view) {
    adopt(context, StartView(*recovered));  // A copy, since adopting it resets `recovered`.
  }
}

SIMCHECK_MODEL(simcheck::Cluster<Vr>, "vr").summary("Viewstamped Replication Revisited");

}  // namespace vr
