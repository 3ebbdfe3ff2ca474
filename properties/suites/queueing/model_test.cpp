// A user's network as a model, through the public headers.

#include <gtest/gtest.h>

#include <set>

#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/queueing.hpp>
#include <simcheck/simcheck.hpp>

namespace {

using namespace simcheck::queueing;

Network shop() {
  Network network;
  const auto order = network.add_class("Order");
  const auto users = network.add_node("Users", NodeKind::source);
  const auto web = network.add_queue("Web server", Scheduling::ps, 2);
  network.chain(order, {users, web, network.add_node("Done", NodeKind::sink)});
  network.at(users, order).time = law::exponential(9);
  network.at(web, order).time = law::erlang(2, 16);
  network.nodes[web].capacity = 20;
  return network;
}

struct Shop : NetworkModel {
  struct Plan {
    std::uint32_t seed = 0;
    SIMCHECK_FIELDS(seed)
  };
  explicit Shop(const Plan& plan) : NetworkModel(shop(), {.seed = plan.seed}) {}
  void check(simcheck::Check& check) const { check.always("short-queue", jobs_at(1, 0) < 8); }
};
SIMCHECK_MODEL(Shop, "shop");

TEST(NetworkModel, FailsItsOwnPropertyReplaysAndResumes) {
  using namespace simcheck::detail;
  const campaign::CampaignReport report = campaign::run_campaign("shop", {.seed = 1, .jobs = 1});
  ASSERT_FALSE(report.findings.empty());
  const run::Record& record = report.findings[0].record;
  EXPECT_EQ(record.failure->property, "short-queue");

  const model::ModelType& type = model::model_type<Shop>();
  simcheck::detail::run::Run first(type, record.setup);
  first.start();
  for (int i = 0; i < 5; ++i) first.step_calmly();
  simcheck::detail::run::Run second(type, record.setup);
  second.resume(first.snapshot());
  follow_calm_tail(second);
  EXPECT_EQ(second.digest(), record.digest);

  simcheck::Trace trace;
  EXPECT_TRUE(replay(type, record, {.trace = &trace}).exact);
  std::set<std::uint64_t> open_spans;
  for (const model::TraceEvent& event : trace.take_events()) {
    if (event.kind == model::TraceEvent::Kind::begin && event.actor.text() == "Web server")
      open_spans.insert(event.id);
    if (event.kind == model::TraceEvent::Kind::end) open_spans.erase(event.id);
  }
  EXPECT_EQ(open_spans.size(), 8U) << "a span on the station's lane for each job there";
}

}  // namespace
