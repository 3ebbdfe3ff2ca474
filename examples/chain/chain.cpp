// Chain replication with repair (van Renesse and Schneider, OSDI 2004). Replicas are fail-stop: one
// that restarts only tells the master, which cuts it out of the chain. The master is the client
// too.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include <simcheck/cluster.hpp>

namespace chain {

using simcheck::NodeId;

struct Config {
  int epoch = 0;
  std::vector<NodeId> chain;
  SIMCHECK_FIELDS(epoch, chain)

  [[nodiscard]] std::optional<NodeId> neighbour(NodeId node, int offset) const {
    const auto position = std::ranges::find(chain, node) - chain.begin() + offset;
    if (position < 0 || position >= std::ssize(chain)) return std::nullopt;
    return chain[position];
  }
};
struct Put {
  Config config;
  int value = 0;
  SIMCHECK_FIELDS(config, value)
};
struct Update {
  Config config;
  int position = 0;
  int value = 0;
  SIMCHECK_FIELDS(config, position, value)
};
struct Ack {
  int count = 0;
  SIMCHECK_FIELDS(count)
};
struct Done {
  int value = 0;
  SIMCHECK_FIELDS(value)
};
struct Gone {};

struct Chain;
using Context = simcheck::Context<Chain>;

struct Replica {
  void on_start(Context& context);
  void on_message(Context& context, NodeId from, const Config& newer);
  void on_message(Context& context, NodeId from, const Put& put);
  void on_message(Context& context, NodeId from, const Update& update);
  void on_message(Context& context, NodeId from, const Ack& ack);
  void pass_on(Context& context, int first);
  void acknowledge(Context& context, int count);

  bool gone = false;
  Config config;
  std::vector<int> history;
  int acknowledged = 0;
  SIMCHECK_FIELDS(gone, config, history, acknowledged)
};

struct Master {
  void on_start(Context& context);
  void on_timer(Context& context, simcheck::Word name);
  void on_message(Context& context, NodeId replica, Gone gone);
  void on_message(Context& /*context*/, NodeId /*tail*/, const Done& done) {
    open.erase(done.value);
  }

  Config config;
  int issued = 0;
  std::set<int> open;
  SIMCHECK_FIELDS(config, issued, open)
};

struct Chain {
  struct Plan : simcheck::ClusterPlan {
    Plan() {
      nodes = 4;
      clients = 1;
      horizon = 300;
      settle = 1000;
      network.fifo = true;
      faults.crashes = 2;
    }
    int puts = 2;
    SIMCHECK_FIELDS(shrinkable(nodes, 2), range(puts, 1, 6), fixed(settle), faults)
  };
  enum class Bug : std::uint8_t {
    none,
    no_resend,        // A new successor is not sent what is pending.
    stale_head,       // Updates from an old epoch are accepted.
    silent_new_tail,  // A new tail does not answer what is pending.
  };
  using Message = std::variant<Config, Put, Update, Ack, Done, Gone>;
  using Node = std::variant<Replica, Master>;

  static std::string validate(const Plan& plan) {
    if (plan.clients != 1) return "there must be one client, the master";
    return plan.faults.crashes < plan.nodes ? "" : "one replica must survive";
  }

  Chain(const Plan& plan, Bug planted) : bug(planted), puts(plan.puts) {}

  static void declare(simcheck::Check& check) {
    check.declare(simcheck::PropertyKind::eventually, "all-answered");
  }

  void check(const simcheck::Cluster<Chain>& cluster, simcheck::Check& check) const {
    const Replica* before = nullptr;
    for (const NodeId id : cluster.nodes()) {
      const auto* replica = cluster.node<Replica>(id);
      if (replica == nullptr || replica->gone) continue;
      const std::vector<int>& history = replica->history;
      check.always("applied-once",
                   std::set(history.begin(), history.end()).size() == history.size(), "n{} has {}",
                   id.index + 1, simcheck::show(history));
      if (before != nullptr) {
        check.always("prefix", std::ranges::mismatch(history, before->history).in1 == history.end(),
                     "n{} has {} after {}", id.index + 1, simcheck::show(history),
                     simcheck::show(before->history));
      }
      before = replica;
    }
    if (!cluster.is_stable()) return;
    const auto* master = cluster.node<Master>(*cluster.clients().begin());
    check.eventually("all-answered", master->issued == puts && master->open.empty());
  }

  Bug bug;
  int puts;
  SIMCHECK_FIELDS(bug)
};

NodeId master(Context& context) { return *context.clients().begin(); }

Config first_config(Context& context) {
  Config config;
  for (const NodeId node : context.nodes()) config.chain.push_back(node);
  return config;
}

void Replica::on_start(Context& context) {
  gone = static_cast<bool>(context.disk().read("booted"));
  if (gone) return context.send(master(context), Gone{});
  if (context.disk().store("booted", "") == simcheck::DiskStatus::ok) {
    config = first_config(context);
  }
}

void Replica::on_message(Context& context, NodeId /*from*/, const Config& newer) {
  if (gone || newer.epoch <= config.epoch) return;
  const std::optional<NodeId> old_successor = config.neighbour(context.self(), 1);
  config = newer;
  const std::optional<NodeId> successor = config.neighbour(context.self(), 1);
  const Chain::Bug bug = context.system().bug;
  if (bug == Chain::Bug::no_resend && successor && successor != old_successor) return;
  if (bug == Chain::Bug::silent_new_tail && !successor) return;
  pass_on(context, acknowledged);
}

void Replica::on_message(Context& context, NodeId from, const Put& put) {
  on_message(context, from, put.config);
  if (gone || std::ranges::count(history, put.value) != 0) return;
  history.push_back(put.value);
  pass_on(context, static_cast<int>(history.size()) - 1);
}

void Replica::on_message(Context& context, NodeId from, const Update& update) {
  on_message(context, from, update.config);
  if (gone || update.position < std::ssize(history)) return;
  if (update.config.epoch < config.epoch && context.system().bug != Chain::Bug::stale_head) return;
  history.push_back(update.value);
  pass_on(context, static_cast<int>(history.size()) - 1);
}

void Replica::on_message(Context& context, NodeId /*from*/, const Ack& ack) {
  if (!gone) acknowledge(context, ack.count);
}

/// Sends the history from `first` on down the chain or, at the tail, answers it.
void Replica::pass_on(Context& context, int first) {
  const std::optional<NodeId> successor = config.neighbour(context.self(), 1);
  for (int position = first; position < std::ssize(history); ++position) {
    if (successor) {
      context.send(*successor, Update{config, position, history[position]});
    } else {
      context.send(master(context), Done{history[position]});
    }
  }
  if (!successor) acknowledge(context, static_cast<int>(history.size()));
}

void Replica::acknowledge(Context& context, int count) {
  if (count <= acknowledged) return;
  acknowledged = count;
  if (const auto predecessor = config.neighbour(context.self(), -1)) {
    context.send(*predecessor, Ack{count});
  }
}

void Master::on_start(Context& context) {
  config = first_config(context);
  context.set_timer("put", 1, 60);
}

void Master::on_timer(Context& context, simcheck::Word /*name*/) {
  open.insert(++issued);
  context.send(config.chain.front(), Put{config, issued});
  if (issued < context.system().puts) context.set_timer("put", 1, 60);
}

void Master::on_message(Context& context, NodeId replica, Gone /*gone*/) {
  const bool was_head = config.chain.front() == replica;
  if (std::erase(config.chain, replica) == 0) return;
  ++config.epoch;
  for (const NodeId node : config.chain) context.send(node, config);
  if (!was_head) return;
  // Newest first, since the retries of real clients come in no particular order.
  for (const int value : open | std::views::reverse) {
    context.send(config.chain.front(), Put{config, value});
  }
}

SIMCHECK_MODEL(simcheck::Cluster<Chain>, "chain").summary("Chain replication with repair");

}  // namespace chain
