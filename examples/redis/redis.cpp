// Redis with Sentinel: three nodes, each with a server and a sentinel. Clients ask a sentinel for
// the master, and add numbers to a set there. In the end every number that was acknowledged must be
// in the set. Replication is asynchronous, so it is not, as Redis's own documentation warns.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <simcheck/programs.hpp>

namespace redis {

using simcheck::Client;
using simcheck::NodeId;
using simcheck::Task;

constexpr std::uint32_t nodes = 3;
constexpr std::uint16_t server_port = 6379;
constexpr std::uint16_t sentinel_port = 26379;

/// The strings, numbers and errors of a reply, with its arrays flattened.
using Reply = std::vector<std::string>;

Task<Reply> exchange(Client& client, NodeId node, std::uint16_t port, std::string request) {
  simcheck::Connection connection = co_await client.connect(node, port);
  co_await connection.write(request + "\r\n");
  Reply reply;
  for (int left = 1; left > 0; --left) {
    const std::string line = co_await connection.read_until("\r\n");
    if (line[0] == '*') {
      left += std::max(std::stoi(line.substr(1)), 0);
    } else if (line[0] == '$' && line != "$-1") {
      const std::size_t size = std::stoul(line.substr(1));
      const std::string text = co_await connection.read(size + 2);
      reply.push_back(text.substr(0, size));
    } else {
      reply.push_back(line);
    }
  }
  co_return reply;
}

/// Empty if no reply comes.
Task<Reply> ask(Client& client, NodeId node, std::uint16_t port, std::string request) {
  try {
    const std::optional<Reply> reply =
        co_await simcheck::timeout(500, exchange(client, node, port, request));
    co_return reply.value_or(Reply());
  } catch (const simcheck::ConnectionError&) {
    co_return Reply();
  }
}

Task<std::optional<NodeId>> master_according_to(Client& client, NodeId sentinel) {
  const Reply address =
      co_await ask(client, sentinel, sentinel_port, "SENTINEL get-master-addr-by-name main");
  if (address.size() != 2) co_return std::nullopt;
  const auto last_byte = std::stoul(address[0].substr(address[0].rfind('.') + 1));
  co_return NodeId{static_cast<std::uint32_t>(last_byte - 1)};
}

/// Whether this node follows the master, and its sentinel knows all the others.
Task<bool> is_in_step(Client& client, NodeId node, NodeId master) {
  const std::optional<NodeId> known = co_await master_according_to(client, node);
  if (known != master) co_return false;
  const Reply role = co_await ask(client, node, server_port, "ROLE");
  if (std::ranges::count(role, node == master ? "master" : "connected") == 0) co_return false;
  const Reply info = co_await ask(client, node, sentinel_port, "INFO sentinel");
  co_return !info.empty() && info[0].find("slaves=2,sentinels=3") != std::string::npos;
}

Task<NodeId> await_agreement(Client& client) {
  for (;;) {
    const std::optional<NodeId> master = co_await master_according_to(client, {0});
    bool agree = master.has_value();
    for (NodeId node; agree && node.index < nodes; ++node.index) {
      agree = co_await is_in_step(client, node, *master);
    }
    if (agree) co_return *master;
    co_await simcheck::sleep_for(500);
  }
}

class Set final : public simcheck::Workload {
 public:
  struct Plan : simcheck::ProgramPlan {
    Plan() {
      for (std::uint32_t node = 0; node < nodes; ++node) {
        servers.push_back(fmt::format(
            "build/servers/usr/bin/redis-server --protected-mode no --repl-diskless-sync-delay 0{} "
            "& build/servers/usr/bin/redis-sentinel sentinel.conf",
            node == 0 ? "" : " --replicaof 10.0.0.1 6379"));
      }
      environment = {"LD_LIBRARY_PATH=/launch/build/servers/usr/lib/x86_64-linux-gnu"};
      client_tasks = 1;
      operations = 20;
      horizon = 20'000;
      faults.partitions = 2;
    }
  };

  void install(NodeId /*node*/, simcheck::DiskIo& disk) override {
    disk.store("node/sentinel.conf",
               "sentinel monitor main 10.0.0.1 6379 2\n"
               "sentinel known-replica main 10.0.0.2 6379\n"
               "sentinel known-replica main 10.0.0.3 6379\n"
               "sentinel down-after-milliseconds main 1000\n"
               "sentinel failover-timeout main 5000\n");
  }

  std::vector<simcheck::ClientOperation> operations() override {
    return {{"add", [this](Client& client) { return add(client); }}};
  }

  void declare(simcheck::Check& check) const override {
    check.declare(simcheck::PropertyKind::always, "no-lost-write");
  }

  Task<> prepare(Client& client) override { co_await await_agreement(client); }

  Task<> conclude(Client& client) override {
    const NodeId master = co_await await_agreement(client);
    const Reply members = co_await ask(client, master, server_port, "SMEMBERS numbers");
    std::set<std::string> lost = acknowledged_;
    for (const std::string& member : members) lost.erase(member);
    Client::step().always("no-lost-write", lost.empty(), "the master n{} lacks {}",
                          master.index + 1, fmt::join(lost, ", "));
  }

 private:
  Task<> add(Client& client) {
    const NodeId sentinel{static_cast<std::uint32_t>(Client::step().one_of("sentinel", nodes))};
    const std::string number = std::to_string(++added_);
    const std::optional<NodeId> master = co_await master_according_to(client, sentinel);
    if (!master) co_return;
    const Reply reply = co_await ask(client, *master, server_port, "SADD numbers " + number);
    Client::step().log("SADD numbers {} on n{}: {}", number, master->index + 1,
                       reply.empty() ? "no reply" : reply[0]);
    if (!reply.empty() && reply[0] == ":1") acknowledged_.insert(number);
  }

  int added_ = 0;
  std::set<std::string> acknowledged_;
};

SIMCHECK_MODEL(simcheck::Programs<Set>, "redis")
    .summary("Debian's Redis with Sentinel, unmodified, under partitions")
    .only_by_name();

}  // namespace redis
