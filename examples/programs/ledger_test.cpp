#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include <simcheck/core/systems/programs/tracer/tracee.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>

namespace {

using simcheck::detail::campaign::CampaignReport;

const std::string sources = SIMCHECK_SOURCE_DIR "/examples/programs/ledger";
const std::string c_server = "'" SIMCHECK_BINARY_DIR "/ledger-server'";
const std::string asio_server = SIMCHECK_BINARY_DIR "/ledger-asio-server";
const std::string python_server = "/usr/bin/python3 -S '" + sources + "/server.py'";

class Ledger : public testing::Test {
 protected:
  void SetUp() override {
    const std::string& obstacle = simcheck::detail::tracer::why_tracing_fails();
    if (!obstacle.empty()) GTEST_SKIP() << obstacle;
    if (!std::filesystem::exists("/usr/bin/python3")) GTEST_SKIP() << "the client needs python3";
  }

  static CampaignReport search(const std::string& server, std::vector<std::string> settings,
                               std::uint64_t runs, int clients = 1, bool shrink = false) {
    const std::string client = " \"/usr/bin/python3 -S '" + sources + "/client.py' n1\"";
    settings.push_back("servers=[\"" + server + "\"]");
    settings.push_back("clients=[" + client + (clients == 2 ? client : "") + "]");
    return simcheck::detail::campaign::run_campaign(
        "programs", {.settings = settings, .seed = 1, .runs = runs, .jobs = 1, .shrink = shrink});
  }

  static bool finds(const std::string& server, std::vector<std::string> settings, int clients = 1) {
    const CampaignReport report = search(server, std::move(settings), 300, clients);
    return !report.findings.empty() && report.findings[0].failure().property == "client-exit";
  }

  static bool passes(const std::string& server, std::vector<std::string> settings,
                     int clients = 1) {
    return search(server, std::move(settings), 6, clients).verdict ==
           simcheck::detail::verdict::Verdict::passed;
  }
};

TEST_F(Ledger, AMissingSyncShrinksToAWaitACrashAndTheEnd) {
  const CampaignReport report =
      search(c_server + " --bug no-sync", {"faults.crashes=1"}, 300, 1, /*shrink=*/true);
  ASSERT_EQ(report.findings.size(), 1);
  std::string steps;
  for (const auto& step : report.findings[0].record.steps) steps += step.action.text() + "; ";
  EXPECT_EQ(steps, "wait; crash n1; finish; ");
}

TEST_F(Ledger, TheServerInC) {
  EXPECT_TRUE(passes(c_server, {"faults={crashes=1 kills=1 stops=1 pauses=1}"}));

  EXPECT_TRUE(finds(c_server + " --bug whole-reads", {}));
}

// The next two take too long for every build, so .ci/checks/servers.sh runs them.

TEST_F(Ledger, DISABLED_ATornTail) {
  EXPECT_TRUE(finds(c_server + " --bug torn-tail", {"faults.kills=2"}));
}

TEST_F(Ledger, DISABLED_TheServerInPython) {
  EXPECT_TRUE(passes(python_server, {"faults={crashes=1 kills=1}"}, 2));
  EXPECT_TRUE(finds(python_server + " in-place", {"faults.kills=2"}));
  EXPECT_TRUE(finds(python_server + " no-lock", {}, 2));
}

TEST_F(Ledger, TheServerOnAsio) {
  if (!std::filesystem::exists(asio_server)) GTEST_SKIP() << "it needs libboost-dev";
  EXPECT_TRUE(passes("'" + asio_server + "'", {"faults.pauses=2"}));
  EXPECT_TRUE(finds("'" + asio_server + "' adds-twice", {"faults.pauses=2"}));
}

}  // namespace
