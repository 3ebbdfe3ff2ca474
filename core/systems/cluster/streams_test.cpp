#include <gtest/gtest.h>

#include <map>
#include <string>

#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/audit.hpp>
#include <simcheck/core/systems/cluster/cluster.hpp>
#include <simcheck/core/systems/cluster/streams.hpp>

namespace simcheck::detail::cluster {
namespace {

/// A client writes a text and closes, and a server echoes it. The client tries again after a reset.
struct EchoOverStreams {
  static constexpr std::string_view text = "0123456789";

  using Message = Segment;

  struct Plan : ClusterPlan {
    Plan() {
      nodes = 1;
      clients = 1;
      horizon = 200;
      settle = 5000;
      faults = {.crashes = 1, .pauses = 1, .drops = 3, .duplicates = 3};
    }
  };

  struct Node {
    void on_start(Context<EchoOverStreams>& context) {
      if (context.self() == NodeId{0}) return;
      const StreamId stream = streams.connect(context, {0});
      const std::size_t taken = streams.write(context, stream, std::string(text) + "too much");
      context.step().equal("bounded-buffer", text.size(), taken);
      streams.close(context, stream);
    }

    void on_message(Context<EchoOverStreams>& context, NodeId from, const Segment& segment) {
      for (const StreamEvent& event : streams.on_segment(context, from, segment))
        take(context, event);
    }

    void on_timer(Context<EchoOverStreams>& context, Word /*name*/) {
      for (const StreamEvent& event : streams.on_timer(context)) take(context, event);
    }

    void take(Context<EchoOverStreams>& context, const StreamEvent& event) {
      using enum StreamEvent::Kind;
      Step& step = context.step();
      const bool is_server = context.self() == NodeId{0};
      step.always("accepted-once",
                  !is_server || heard.contains(event.stream) != (event.kind == accepted));
      std::string& so_far = heard[event.stream] += event.bytes;
      step.always("in-order", text.starts_with(so_far) && (event.kind != closed || so_far == text));
      if (event.kind == data && event.bytes != text) step.count("short-reads");
      if (event.kind == reset) step.count("resets");
      if (is_server && event.kind == data) streams.write(context, event.stream, event.bytes);
      if (is_server && event.kind == closed) streams.close(context, event.stream);
      if (is_server) return;
      if (event.kind == reset || event.kind == timed_out) on_start(context);
      if (event.kind == closed) step.count("echoes");
    }

    Streams streams{{.buffer = text.size()}};
    std::map<StreamId, std::string> heard;
    SIMCHECK_FIELDS(streams, heard)
  };
};

TEST(Streams, KeepTheirBytesInOrderUnderFaults) {
  const model::ModelType& type = model::model_type<Cluster<EchoOverStreams>>();
  const run::Setup setup{"echo", "", type.default_plan};
  constexpr std::uint64_t runs = 200;
  model::Tally tally;
  for (std::uint64_t seed = 0; seed < runs; ++seed) {
    const auto execute = [&](run::RunOptions options) {
      Scheduler scheduler(seed);
      return run::run_at_random(type, setup, scheduler, std::move(options));
    };
    const run::Outcome outcome = seed < 5 ? run::audit(type, execute, {.tally = &tally}).outcome
                                          : execute({.tally = &tally});
    ASSERT_FALSE(outcome.record.failure) << show(outcome.record.failure);
  }
  // A crash after the server has acknowledged everything leaves the client waiting, as TCP would.
  EXPECT_GT(tally.counters["echoes"], runs * 3 / 4);
  EXPECT_GT(tally.counters["short-reads"], 0);
  EXPECT_GT(tally.counters["resets"], 0);
}

}  // namespace
}  // namespace simcheck::detail::cluster
