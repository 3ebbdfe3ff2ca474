// Three members of etcd, with one key that clients read, write, and compare and set through the
// JSON form of its version 3 API. The history must be linearizable, and once faults have ended each
// member must take a write. With `local_reads`, reads ask for "serializable" and may be stale.

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/history.hpp>
#include <simcheck/programs.hpp>

namespace etcd {

using simcheck::Client;
using simcheck::NodeId;
using simcheck::Task;
using Spec = simcheck::spec::Register<int>;

constexpr std::uint32_t members = 3;

// Keys and values travel in base 64, which any four digits are.
constexpr std::string_view key = R"("key":"0000")";
std::string value(int number) { return fmt::format(R"("value":"{:04}")", number); }

struct Response {
  bool was_sent = false;
  std::optional<std::string> body;  // Only if the status was 200.
};

Task<> exchange(Client& client, NodeId member, std::string method, std::string body,
                Response& response) {
  simcheck::Connection connection = co_await client.connect(member, 2379);
  response.was_sent = true;
  co_await connection.write(fmt::format("POST /v3/kv/{} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{}",
                                        method, body.size(), body));
  const std::string head = co_await connection.read_until("\r\n\r\n");
  constexpr std::string_view length = "Content-Length: ";
  if (!head.starts_with("HTTP/1.0 200")) co_return;
  const std::size_t size = std::stoul(head.substr(head.find(length) + length.size()));
  response.body = co_await connection.read(size);
}

Task<Response> post(Client& client, NodeId member, std::string method, std::string body) {
  Response response;
  try {
    co_await simcheck::timeout(1000, exchange(client, member, method, body, response));
  } catch (const simcheck::ConnectionError& error) {
    Client::step().log("{}", error.what());
  }
  co_return response;
}

class Register final : public simcheck::Workload {
 public:
  struct Plan : simcheck::ProgramPlan {
    Plan() {
      for (std::uint32_t number = 1; number <= members; ++number) {
        servers.push_back(fmt::format(
            "build/servers/usr/bin/etcd --name n{0} --data-dir data --logger zap --log-level error "
            "--listen-client-urls http://0.0.0.0:2379 --advertise-client-urls http://n{0}:2379 "
            "--listen-peer-urls http://0.0.0.0:2380 --initial-advertise-peer-urls http://n{0}:2380 "
            "--initial-cluster n1=http://n1:2380,n2=http://n2:2380,n3=http://n3:2380",
            number));
      }
      client_tasks = 3;
      operations = 40;
      horizon = 20'000;
      faults.partitions = 3;
      faults.crashes = 3;
      faults.disk.crashes = 1;
    }

    bool local_reads = false;
    SIMCHECK_PROGRAM_FIELDS(fixed(local_reads))
  };

  explicit Register(const Plan& plan) : local_reads_(plan.local_reads) {}

  static std::string validate(const Plan& plan) {
    return plan.operations > 9999 ? "values have four digits, so operations must be below 10000"
                                  : "";
  }

  std::vector<simcheck::ClientOperation> operations() override {
    return {{"read", [this](Client& client) { return perform(client, Spec::read()); }},
            {"write", [this](Client& client) { return perform(client, Spec::write(++written_)); }},
            {"cas", [this](Client& client) {
               return perform(client, Spec::compare_and_set(last_seen_, ++written_));
             }}};
  }

  void declare(simcheck::Check& check) const override {
    history_.declare(check);
    check.declare(simcheck::PropertyKind::always, "progress");
  }

  /// A write that timed out could take effect much later, so this one only creates the key.
  Task<> prepare(Client& client) override {
    const std::string create = fmt::format(
        R"({{"compare":[{{{0},"target":"VERSION"}}],"success":[{{"requestPut":{{{0},{1}}}}}]}})",
        key, value(0));
    for (NodeId member; member.index < members; ++member.index) {
      co_await insist(client, member, "txn", create);
    }
  }

  Task<> conclude(Client& client) override {
    for (NodeId member; member.index < members; ++member.index) {
      co_await insist(client, member, "put", R"({"key":"1111"})");
      co_await perform_on(client, member, Spec::read());
    }
  }

 private:
  static Task<> insist(Client& client, NodeId member, std::string method, std::string body) {
    constexpr simcheck::Ticks patience = 30'000;  // Thirty election timeouts.
    const simcheck::Instant deadline = simcheck::now() + patience;
    for (;;) {
      const Response response = co_await post(client, member, method, body);
      Client::step().always("progress", response.body || simcheck::now() < deadline,
                            "n{} has taken no write for {} ms without faults", member.index + 1,
                            patience);
      if (response.body) co_return;
      co_await simcheck::sleep_for(100);
    }
  }

  Task<> perform(Client& client, Spec::Input input) {
    const auto member = static_cast<std::uint32_t>(Client::step().one_of("member", members));
    return perform_on(client, {member}, input);
  }

  Task<Response> request(Client& client, NodeId member, const Spec::Input& input) const {
    if (input.verb == Spec::Verb::read) {
      return post(client, member, "range",
                  fmt::format(R"({{{},"serializable":{}}})", key, local_reads_));
    }
    const std::string put = fmt::format("{{{},{}}}", key, value(input.value));
    if (input.verb == Spec::Verb::write) return post(client, member, "put", put);
    return post(
        client, member, "txn",
        fmt::format(R"({{"compare":[{{{},"target":"VALUE",{}}}],"success":[{{"requestPut":{}}}]}})",
                    key, value(input.expected), put));
  }

  static Spec::Output output_of(const Spec::Input& input, const std::string& body) {
    if (input.verb == Spec::Verb::write) return {};
    if (input.verb == Spec::Verb::compare_and_set) {
      return body.find(R"("succeeded":true)") != std::string::npos;
    }
    constexpr std::string_view before = R"("value":")";
    const std::size_t found = body.find(before);
    return found == std::string::npos ? -1 : std::stoi(body.substr(found + before.size()));
  }

  Task<> perform_on(Client& client, NodeId member, Spec::Input input) {
    const simcheck::OperationId id = history_.invoke(Client::step(), client.node(), input);
    const Response response = co_await request(client, member, input);
    if (response.body) {
      const Spec::Output output = output_of(input, *response.body);
      last_seen_ = input.verb == Spec::Verb::read ? std::get<int>(output) : input.value;
      history_.done(Client::step(), id, output);
    } else if (!response.was_sent || input.verb == Spec::Verb::read) {
      history_.refused(Client::step(), id);
    } else {
      history_.unknown(Client::step(), id);
    }
  }

  bool local_reads_;
  simcheck::Linearizable<Spec> history_;
  int written_ = 0;
  int last_seen_ = 0;
};

SIMCHECK_MODEL(simcheck::Programs<Register>, "etcd")
    .summary("Debian's etcd, unmodified, under partitions and power losses")
    .only_by_name();

}  // namespace etcd
