// The step of an atomic broadcast in which a new leader brings the others up to date. It takes the
// history of the voter with the best epoch and length, adds an entry, and hands that out. A node
// keeps its history and that history's epoch in two files, so the order of the two writes matters.

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include <simcheck/cluster.hpp>

namespace epoch_first {

using simcheck::NodeId;

/// A candidate asks for a promise to follow no earlier epoch.
struct Probe {
  int epoch = 0;
  SIMCHECK_FIELDS(epoch)
};

/// The promise, with the voter's history and the epoch in which it adopted that.
struct Offer {
  int epoch = 0;
  int current = 0;
  std::string log;
  SIMCHECK_FIELDS(epoch, current, log)
};

struct Adopt {
  int epoch = 0;
  std::string log;
  SIMCHECK_FIELDS(epoch, log)
};

struct Adopted {
  int epoch = 0;
  int length = 0;
  SIMCHECK_FIELDS(epoch, length)
};

struct Sync;
using Context = simcheck::Context<Sync>;

/// There are always three members, so one answer and the member itself make a quorum.
struct Member {
  void on_start(Context& context);
  void on_timer(Context& context, simcheck::Word name);
  void on_message(Context& context, NodeId from, const Probe& probe);
  void on_message(Context& context, NodeId from, const Offer& offer);
  void on_message(Context& context, NodeId from, const Adopt& order);
  void on_message(Context& context, NodeId from, const Adopted& adopted) const;

  void promise(Context& context, int epoch);
  void adopt(Context& context, int epoch, const std::string& history);

  int promised = 0;
  int current = 0;   // The epoch of the log.
  int standing = 0;  // The epoch for which it awaits an offer, if it does.
  int leading = 0;
  std::string log;
  SIMCHECK_FIELDS(promised, current, standing, leading, log)
};

struct Sync {
  enum class Bug : std::uint8_t {
    none,
    epoch_first,  // A member stores the new epoch before the history that goes with it.
  };
  using Message = std::variant<Probe, Offer, Adopt, Adopted>;
  using Node = Member;

  struct Plan : simcheck::ClusterPlan {
    Plan() {
      horizon = 600;
      faults = {.crashes = 2, .partitions = 2, .drops = 3, .disk = {.crashes = 1}};
    }
  };

  static std::string validate(const Plan& plan) {
    return plan.nodes == 3 && plan.clients == 0 ? "" : "there must be three nodes and no clients";
  }

  static void declare(simcheck::Check& check) {
    check.declare(simcheck::PropertyKind::always, "keeps-committed");
  }

  Bug bug = Bug::none;
  std::string committed;
  int committed_in = 0;
  SIMCHECK_FIELDS(bug, committed, committed_in)
};

// A file holds a number as its length.

int load_number(Context& context, const char* path) {
  return static_cast<int>(context.disk().read(path).value.size());
}

void store_number(Context& context, const char* path, int number) {
  context.disk().store(path, std::string(number, '.'));
}

void await_leader(Context& context) { context.set_timer("elect", 40, 120); }

void Member::on_start(Context& context) {
  promised = load_number(context, "promised");
  current = load_number(context, "current");
  log = context.disk().read("log").value;
  await_leader(context);
}

void Member::promise(Context& context, int epoch) {
  promised = epoch;
  store_number(context, "promised", epoch);
}

void Member::adopt(Context& context, int epoch, const std::string& history) {
  const bool epoch_goes_first = context.system().bug == Sync::Bug::epoch_first;
  if (epoch_goes_first) store_number(context, "current", epoch);
  context.disk().store("log", history);
  if (!epoch_goes_first) store_number(context, "current", epoch);
  current = epoch;
  log = history;
}

/// Each member has epochs of its own: those that leave its index when divided by three.
void Member::on_timer(Context& context, simcheck::Word /*name*/) {
  promise(context, (((promised / 3) + 1) * 3) + static_cast<int>(context.self().index));
  standing = promised;
  context.broadcast(Probe{promised});
  await_leader(context);
}

void Member::on_message(Context& context, NodeId from, const Probe& probe) {
  if (probe.epoch <= promised) return;
  promise(context, probe.epoch);
  context.send(from, Offer{probe.epoch, current, log});
  await_leader(context);
}

void Member::on_message(Context& context, NodeId /*from*/, const Offer& offer) {
  if (offer.epoch != promised || offer.epoch != standing) return;
  leading = std::exchange(standing, 0);
  const bool is_better =
      std::pair(offer.current, offer.log.size()) > std::pair(current, log.size());
  const std::string best = is_better ? offer.log : log;
  const Sync& system = context.system();
  if (system.committed_in < offer.epoch) {
    context.step().always("keeps-committed", best.starts_with(system.committed), "{} lacks {}",
                          best, system.committed);
  }
  adopt(context, offer.epoch, best + static_cast<char>('A' + (offer.epoch % 26)));
  context.broadcast(Adopt{offer.epoch, log});
}

void Member::on_message(Context& context, NodeId from, const Adopt& order) {
  if (order.epoch < promised) return;
  promise(context, order.epoch);
  adopt(context, order.epoch, order.log);
  context.send(from, Adopted{order.epoch, static_cast<int>(log.size())});
}

void Member::on_message(Context& context, NodeId /*from*/, const Adopted& adopted) const {
  Sync& system = context.system();
  if (adopted.epoch != leading || adopted.epoch != current) return;
  if (adopted.epoch <= system.committed_in) return;
  system.committed = log;
  system.committed_in = adopted.epoch;
}

SIMCHECK_MODEL(simcheck::Cluster<Sync>, "epoch-first")
    .summary("A new leader hands out its history, which each node stores in two files");

}  // namespace epoch_first
