// What release 1.1 promises of <simcheck/programs.hpp>.
#if defined(__linux__) && defined(__x86_64__)

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include <simcheck/programs.hpp>

namespace v1_1_programs {

struct Echo : simcheck::Workload {
  struct Plan : simcheck::ProgramPlan {
    Plan() {
      servers = {"./echo-server --port 7000"};
      client_tasks = 2;
      faults.kills = 1;
    }
  };

  std::vector<simcheck::ClientOperation> operations() override { return {{"ping", ping}}; }

  static simcheck::Task<> ping(simcheck::Client& client) {
    const std::string line(client.step().one_of("length", 100), 'x');
    try {
      simcheck::Connection connection = co_await client.connect({0}, 7000);
      co_await connection.write(line + '\n');
      const auto reply = co_await simcheck::timeout(1000, connection.read_until("\n"));
      if (reply) client.step().equal("echo", line, *reply);
    } catch (const simcheck::ConnectionError&) {
      client.step().count("errors");
    }
  }
};
using EchoModel = simcheck::Programs<Echo>;  // Register it with SIMCHECK_MODEL.

struct Thorough : Echo {
  struct Plan : Echo::Plan {
    bool quick = false;
    SIMCHECK_PROGRAM_FIELDS(fixed(quick))
  };

  explicit Thorough(const Plan& /*plan*/) {}

  static std::string validate(const Plan& plan) { return plan.quick ? "too quick" : ""; }

  void declare(simcheck::Check& /*check*/) const override {}
  void check(simcheck::Check& /*check*/) const override {}
  void install(simcheck::NodeId /*node*/, simcheck::DiskIo& disk) override {
    disk.store("node/settings", "");
  }
  simcheck::Task<> prepare(simcheck::Client& client) override { return conclude(client); }
  simcheck::Task<> conclude(simcheck::Client& client) override {
    simcheck::Connection connection = co_await client.connect(client.node(), 7000);
    co_await connection.read(client.index());
    if (connection.is_open()) co_await connection.read_some();
    connection.close();
  }
};

TEST(V1_1Programs, PlansHaveTheirDefaults) {
  const simcheck::ProgramPlan plan;
  EXPECT_TRUE(plan.servers.empty() && plan.clients.empty() && plan.environment.empty() &&
              plan.files.empty() && plan.script.empty());
  EXPECT_EQ(plan.client_tasks, 0);
  EXPECT_EQ(plan.operations, 30);
  EXPECT_EQ(plan.warm_up, 0);
  EXPECT_EQ(plan.horizon, 60'000);
  EXPECT_EQ(plan.outage, 5000);
  EXPECT_EQ(plan.settle, 600'000);
  EXPECT_EQ(plan.sync_time, 1);
  EXPECT_FALSE(plan.fail_stop);
  EXPECT_EQ(plan.spin_seconds, 2);
  EXPECT_EQ(plan.max_calls, 2'000'000);
  EXPECT_EQ(plan.entropy, 0);
  EXPECT_EQ(plan.network.min_latency, 1);
  EXPECT_EQ(plan.network.max_latency, 10);
  EXPECT_EQ(plan.faults.disk.damage, 3);
}

TEST(V1_1Programs, PlansAreValidated) {
  Thorough::Plan plan;
  plan.quick = true;
  EXPECT_EQ(simcheck::Programs<Thorough>::validate(plan), "too quick");
  EXPECT_NE(EchoModel::validate({}).find("./echo-server"), std::string::npos);
  EXPECT_NE(simcheck::Commands::validate({}), "");
  EXPECT_EQ(simcheck::ConnectionError(104).code(), 104);
}

}  // namespace v1_1_programs

#endif
