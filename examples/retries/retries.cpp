// A client pays coins into an account, and sends each payment again until the server confirms it.
// The server must therefore know a payment that it has already applied, even after a crash.

#include <optional>
#include <string>
#include <variant>

#include <simcheck/task_nodes.hpp>

namespace retries {

using simcheck::NodeId;
using simcheck::Task;

struct Pay {
  int number = 0;  // From 1.
  SIMCHECK_FIELDS(number)
};

struct Paid {
  int number = 0;
  int balance = 0;
  SIMCHECK_FIELDS(number, balance)
};

struct Bank {
  using Message = std::variant<Pay, Paid>;
  using Node = simcheck::TaskNode<Bank>;

  enum class Bug : std::uint8_t {
    none,
    applies_twice,     // A repeated payment is taken for a new one.
    forgets_payments,  // The server knows repeats only until it restarts.
  };

  struct Plan : simcheck::ClusterPlan {
    Plan() {
      nodes = 1;
      clients = 1;
      horizon = 200;
      faults = {.crashes = 1, .drops = 2, .duplicates = 1};
    }

    int payments = 3;
    int attempts = 4;
    SIMCHECK_FIELDS(range(payments, 1, 5), shrinkable(attempts, 1), faults)
  };

  static constexpr NodeId server{0};
  static constexpr simcheck::Ticks reply_timeout = 15;

  Bank(const Plan& given, Bug planted) : plan(given), bug(planted) {}

  Plan plan;
  Bug bug;

  Task<> main(Node& node) const {
    return node.context().self() == server ? serve(node) : pay(node);
  }

  /// The ledger has a byte for each payment.
  Task<> serve(Node& node) const {
    const auto ledger = co_await node.read("ledger");
    int balance = static_cast<int>(ledger.value.size());
    int latest = bug == Bug::forgets_payments ? 0 : balance;

    while (true) {
      const auto [client, payment] = co_await node.receive<Pay>();
      const bool repeated = payment.number <= latest && bug != Bug::applies_twice;
      node.context().step().sometimes("repeat-is-recognised", repeated);
      if (!repeated) {
        co_await node.store("ledger", std::string(balance + 1, '$'));
        ++balance;
        latest = payment.number;
      }
      node.context().send(client, Paid{payment.number, balance});
    }
  }

  Task<> pay(Node& node) const {
    for (int number = 1; number <= plan.payments; ++number) {
      const auto confirms_it = [number](const Paid& paid) { return paid.number == number; };
      std::optional<Paid> reply;
      for (int attempt = 0; attempt < plan.attempts && !reply; ++attempt) {
        reply = co_await node.request<Paid>(server, Pay{number}, reply_timeout, confirms_it);
      }
      if (!reply) co_return;
      node.context().step().equal("applied-once", number, reply->balance);
    }
  }

  static void check(const simcheck::Cluster<Bank>& /*cluster*/, simcheck::Check& check) {
    check.declare(simcheck::PropertyKind::always, "applied-once");
    check.declare(simcheck::PropertyKind::sometimes, "repeat-is-recognised");
  }
};

SIMCHECK_MODEL(simcheck::Cluster<Bank>, "retries")
    .summary("A client that retries and a server that must not apply twice, as coroutines");

}  // namespace retries
