#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include <simcheck/core/kernel/fields/node_set.hpp>
#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/audit.hpp>
#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/core/systems/cluster/cluster.hpp>

// Clusters as searches and records see them.
namespace simcheck::detail::cluster {
namespace {

using testing::HasSubstr;

struct Hello {
  std::uint32_t number = 0;  // Counts up across restarts.
  Instant sent;
  SIMCHECK_FIELDS(number, sent)
};
struct Aside {};

/// Nodes that chatter and write a journal, and hold the cluster to its promises as they do.
struct Chatter {
  enum class Bug : std::uint8_t {
    none,
    forgets,
    forgets_and_chats,
    needs_every_reply,
    slow_disk,
    syncs_too_soon
  };

  using Message = std::variant<Hello, Aside>;
  using DurableState = NodeSet;  // Whom the node has ever heard.

  struct Node {
    std::map<NodeId, Hello> latest;  // From each peer, in this life.
    SIMCHECK_FIELDS(latest)

    void on_start(Context<Chatter>& context) {
      const auto journal = context.disk().size("journal");
      const std::uint32_t promised = context.system().announced[context.self()];
      context.step().always("durable", !journal || journal.value >= promised);
      context.set_timer("tick", 10, 20);
    }

    void on_timer(Context<Chatter>& context, Word /*name*/) {
      Chatter& system = context.system();
      context.set_timer("tick", 10, 20);
      if (system.bug >= Bug::slow_disk) {
        context.disk().append("journal", "");
        context.submit("append", DiskRequest::append("journal", "x"));
        if (system.bug == Bug::syncs_too_soon) context.submit("sync", DiskRequest::sync("journal"));
        return;
      }
      if (system.bug == Bug::forgets_and_chats) {
        context.broadcast(Aside{});
        context.step().integer("mood", 0, 9);
      }
      const bool syncs = system.bug == Bug::none || system.bug == Bug::needs_every_reply;
      if (context.disk().append("journal", "x") != DiskStatus::ok) return;
      if (context.disk().sync(syncs ? "journal" : "other") != DiskStatus::ok && syncs) return;
      if (!syncs) context.disk().sync_directory();
      if (!context.alive()) return;
      context.broadcast(Hello{++system.announced[context.self()], system.now});
    }

    static void on_disk(Context<Chatter>& context, Word name, const DiskCompletion& completion) {
      Chatter& system = context.system();
      if (!completion) return;
      if (name == "sync") {
        context.broadcast(Hello{++system.announced[context.self()], system.now});
      } else if (system.bug == Bug::slow_disk) {
        context.submit("sync", DiskRequest::sync("journal"));
      }
    }

    void on_message(Context<Chatter>& context, NodeId from, const Hello& hello) {
      if (NodeSet heard = context.load().value_or(NodeSet()); !heard.contains(from)) {
        heard.insert(from);
        context.store(heard);
      }
      context.system().arrival = {hello, latest[from]};
      latest[from] = hello;
    }
    void on_message(Context<Chatter>& /*context*/, NodeId /*from*/, Aside /*aside*/) {}
  };

  Bug bug = Bug::none;
  std::map<NodeId, std::uint32_t> announced = {};
  Instant now = {};  // As of the last handler, so no later than the true time.
  std::optional<std::pair<Hello, Hello>> arrival = {};
  SIMCHECK_FIELDS(announced, now, arrival)

  void watch(const Cluster<Chatter>& cluster, NodeId /*node*/, Step& step) {
    step.always("time-moves-forward", now <= cluster.now());
    now = cluster.now();
    if (!arrival) return;
    const auto [hello, previous] = *std::exchange(arrival, std::nullopt);
    const ClusterPlan& plan = cluster.plan();
    step.always("least-latency", now - hello.sent >= plan.network.min_latency);
    step.always("fifo", !plan.network.fifo || hello.number >= previous.number);
    if (hello.number < previous.number) step.count("reordered");
    // Two ticks at the slowest drift, for what `sent` lags behind, and then the latency.
    if (now - hello.sent > 25 + plan.network.max_latency) step.count("late");
  }

  void check(const Cluster<Chatter>& cluster, Check& check) const {
    if (!cluster.is_stable()) return;
    bool all_hear = true;
    for (const NodeId id : cluster.nodes()) {
      if (cluster.is_outcast(id)) continue;
      const auto is_fresh = [&](const auto& heard) {
        return cluster.now() - heard.second.sent < 60;
      };
      const auto heard = std::ranges::count_if(cluster.node(id)->latest, is_fresh);
      all_hear &= heard >= (bug == Bug::needs_every_reply ? 2 : 1);
    }
    check.eventually("quorum-heard", all_hear);
  }
};

const model::ModelType& chatter() { return model::model_type<Cluster<Chatter>>(); }

run::Setup setup_of(const std::string& plan, std::string bug = {}) {
  return {"chatter", std::move(bug), chatter().complete_plan(text::parse_value("{" + plan + "}"))};
}

run::Outcome random_run(const run::Setup& setup, std::uint64_t seed, run::RunOptions options = {}) {
  Scheduler scheduler(seed);
  return run::run_at_random(chatter(), setup, scheduler, std::move(options));
}

std::optional<run::Record> first_failure(const run::Setup& setup, std::uint64_t runs) {
  for (std::uint64_t seed = 0; seed < runs; ++seed) {
    run::Outcome outcome = random_run(setup, seed);
    if (outcome.record.failure) return outcome.record;
  }
  return std::nullopt;
}

std::size_t count_steps(const run::Record& record, Word verb) {
  return std::ranges::count(record.steps, verb,
                            [](const run::RecordedStep& step) { return step.action.verb; });
}

const std::string every_fault =
    " faults={crashes=2 kills=2 stops=2 pauses=2 partitions=2 cuts=2 drops=2 duplicates=2 skews=2"
    " jumps=2 drifts=2 disk_outages=2 disk={crashes=2 damage=2}} ";

TEST(RandomCluster, EveryFaultStrikesWithinItsBudgetAndSurvivesSnapshotsAndReplay) {
  model::Tally tally;
  for (std::uint64_t seed = 0; seed < 64; ++seed) {
    const auto setup = setup_of(
        fmt::format(
            "nodes={} timing={} horizon=100 settle=100 limits={{outcasts=1 pause=30}} {} network="
            "{{fifo={} partitions_hold={} crashes_drop={}}}",
            seed % 5 == 0 ? 5 : 3, seed & 1 ? "bounded" : "asynchronous", every_fault,
            (seed & 2) != 0, (seed & 4) != 0, (seed & 8) != 0),
        seed % 3 == 0 ? "slow-disk" : "");
    const auto execute = [&](run::RunOptions options) {
      return random_run(setup, seed, std::move(options));
    };
    const run::Record record =
        run::audit(chatter(), execute, {.tally = &tally}, 150'000).outcome.record;
    ASSERT_FALSE(record.failure) << record.failure->property << ": " << record.failure->message
                                 << "\n"
                                 << run::trace_text(record, {});
    for (const world::FaultKind& kind : world::fault_kinds()) {
      if (kind.is_recovery()) continue;
      EXPECT_LE(count_steps(record, kind.verb), 2);
    }
    EXPECT_EQ(count_steps(record, "stabilise"), 1);
  }
  for (const world::FaultKind& kind : world::fault_kinds()) {
    if (kind.is_recovery()) continue;
    EXPECT_GT(tally.faults[kind.verb], 0) << kind.verb.text();
  }
  EXPECT_GT(tally.faults["crash-in-io"], 0);
  EXPECT_GT(tally.counters["reordered"], 0);
}

TEST(RandomCluster, AStateUnpackedIntoAUsedClusterGoesOnAlike) {
  const auto model_of = [](run::Run& run) -> Cluster<Chatter>& {
    return static_cast<model::TypedInstance<Cluster<Chatter>>*>(run.instance())->model();
  };
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const auto setup = setup_of(
        fmt::format("horizon=100 settle=100 {} network={{fifo={}}}", every_fault, seed % 2 == 0),
        seed % 3 == 0 ? "slow-disk" : "");
    Scheduler scheduler(seed);
    run::Run run(chatter(), setup);
    run::Run used(chatter(), setup);
    run.start(&scheduler);
    used.start();
    while (run.can_step()) {
      fields::Packer packer;
      pack(packer, model_of(run));
      fields::Unpacker unpacker(packer.bytes().data());
      unpack(unpacker, model_of(used));
      ASSERT_EQ(model_of(used).to_value(), model_of(run).to_value());
      if (!run.step_at_random(scheduler)) break;
      run::RecordedStep step = run.steps().back();
      step.cause.reset();
      ASSERT_TRUE(used.follow(step));
      ASSERT_EQ(fields::fingerprint(model_of(used)), fields::fingerprint(model_of(run)));
    }
  }
}

TEST(RandomCluster, AnyListedActionKeepsToTheEnvelope) {
  class Uniform final : public Scheduler {
    using Scheduler::Scheduler;
    [[nodiscard]] bool picks_every_step() const override { return true; }
  };
  for (const std::string timing : {"bounded", "asynchronous"}) {
    const auto setup =
        setup_of("max_steps=300 faults={drops=3 duplicates=3 drifts=2} timing=" + timing);
    model::Tally tally;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      Uniform scheduler(seed);
      EXPECT_FALSE(
          run::run_at_random(chatter(), setup, scheduler, {.tally = &tally}).record.failure);
    }
    EXPECT_EQ(tally.counters["late"] > 0, timing == "asynchronous");
  }
}

TEST(RandomCluster, ARecordsTimesAreClampedToTheEnvelope) {
  run::Record record = random_run(setup_of("timing=bounded horizon=200"), 1).record;
  for (run::RecordedStep& step : record.steps) *step.time *= 50;
  model::Tally tally;
  EXPECT_FALSE(run::replay(chatter(), record, {.tally = &tally}).record.failure);
  EXPECT_GT(tally.counters["messages-delivered"], 30);
  EXPECT_EQ(tally.counters["late"], 0);
}

TEST(RandomCluster, TheFastPathTakesTheStepsOfARecordedRun) {
  const auto setup = setup_of("horizon=300 settle=100" + every_fault);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Scheduler scheduler(seed);
    run::Run fast(chatter(), setup, {.recording = false});
    fast.run_unrecorded(scheduler);
    const run::Record record = random_run(setup, seed).record;
    EXPECT_EQ(fast.events(), record.steps.size());
    EXPECT_EQ(fast.instance()->now(), record.steps.back().time);
  }
}

TEST(RandomCluster, ARecordStillFailsAfterAMessageAndADrawAreAdded) {
  std::optional<run::Record> record = first_failure(setup_of("faults={crashes=1}", "forgets"), 50);
  ASSERT_TRUE(record);
  record->setup.bug = "forgets-and-chats";
  const run::Outcome outcome = run::replay(chatter(), *record);
  ASSERT_TRUE(outcome.record.failure);
  EXPECT_EQ(outcome.record.failure->property, "durable");
  EXPECT_TRUE(outcome.skipped.empty());
}

TEST(RandomCluster, ASyncThatIsSubmittedBesideItsWriteIsFoundWanting) {
  const std::string plan = "horizon=200 faults={crashes=2}";
  const std::optional<run::Record> record = first_failure(setup_of(plan, "syncs-too-soon"), 50);
  ASSERT_TRUE(record);
  EXPECT_EQ(record->failure->property, "durable");
  EXPECT_TRUE(run::replay(chatter(), *record).exact);
  EXPECT_FALSE(first_failure(setup_of(plan, "slow-disk"), 50));
}

/// How often a node restarts straight after its crash, and what it sent before then is overtaken.
int count_bounces(const run::Record& record) {
  int bounces = 0;
  const std::vector<run::RecordedStep>& steps = record.steps;
  for (std::size_t crash = 0; crash + 1 < steps.size(); ++crash) {
    const Word node = steps[crash].action.actor;
    if (!steps[crash].action.is("crash") ||
        !steps[crash + 1].action.is_like(Action("restart", node))) {
      continue;
    }
    bool new_life_heard = false;
    bounces +=
        std::any_of(steps.begin() + std::ptrdiff_t(crash), steps.end(), [&](const auto& step) {
          if (!step.action.is("deliver") || step.action[0] != node) return false;
          const bool is_old = step.action.cause <= crash;
          new_life_heard |= !is_old;
          return is_old && new_life_heard;
        });
  }
  return bounces;
}

TEST(RandomCluster, BouncesAndFlapsRepeatWithinARun) {
  int bouncing_runs = 0;
  int flapping_runs = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const run::Record record =
        random_run(setup_of("nodes=5 horizon=150 faults={crashes=3 cuts=3}"), seed).record;
    if (count_bounces(record) >= 2) ++bouncing_runs;
    // Among twenty links, chance alone cuts the same one three times in one run of 400.
    std::map<std::string, int> cuts;
    for (const run::RecordedStep& step : record.steps) {
      if (step.action.is("cut") && ++cuts[step.action.text()] == 3) ++flapping_runs;
    }
  }
  EXPECT_GE(bouncing_runs, 15);
  EXPECT_GE(flapping_runs, 5);
}

TEST(RandomCluster, AUniformSchedulerIgnoresWhatIsDueFirstAndStillSettles) {
  // Each timer's three messages are due before any later timer. Of the four timers and three
  // messages that are pending after the first step, a uniform pick takes a timer four times in
  // seven.
  const auto setup =
      setup_of("nodes=4 horizon=60 settle=100 network={min_latency=0 max_latency=0}");
  int second_is_a_timer = 0;
  for (std::uint64_t seed = 0; seed < 70; ++seed) {
    Scheduler scheduler(seed);
    scheduler.make_uniform();
    const run::Record record = run::run_at_random(chatter(), setup, scheduler).record;
    EXPECT_FALSE(record.failure);
    EXPECT_EQ(count_steps(record, "stabilise"), 1);
    second_is_a_timer += record.steps[1].action.is("timer") ? 1 : 0;
  }
  EXPECT_NEAR(second_is_a_timer, 40, 12);
}

TEST(RandomCluster, EachFaultedStretchIsASpanThatEndsWithItsRecovery) {
  const auto setup = setup_of(
      "horizon=9 settle=1 script=[{at=1 fault=pause nodes=[n1]} {at=2 fault=crash nodes=[n1]}"
      " {at=3 fault=cut nodes=[n2 n3]} {at=4 fault=partition nodes=[n3]} {at=5 fault=heal}"
      " {at=6 fault=partition nodes=[n2]}]");
  run::TraceRecorder recorder;
  run::run_calmly(chatter(), setup, recorder.options());
  std::map<std::uint64_t, std::string> open;
  std::vector<std::string> spans;
  for (std::size_t step = 0; step < recorder.step_traces().size(); ++step) {
    for (const model::TraceEvent& event : recorder.step_traces()[step].events) {
      if (event.kind == model::TraceEvent::Kind::begin) {
        open[event.id] = fmt::format("{} {} {}", event.actor.text(), show(event.style), step);
      } else if (event.kind == model::TraceEvent::Kind::end) {
        spans.push_back(fmt::format("{}-{}", open.at(event.id), step));
      }
    }
  }
  EXPECT_THAT(spans, testing::UnorderedElementsAre("n1 paused 1-2", "n1 down 2-7", "n2 cut-off 3-5",
                                                   "n3 cut-off 4-5", "n2 cut-off 6-7"));
}

TEST(RandomCluster, ARecordThatNoLongerFitsSaysWhereItDiverged) {
  run::Record record = random_run(setup_of("horizon=50", "forgets-and-chats"), 0).record;
  record.setup.bug.clear();
  const run::Outcome outcome = run::replay(chatter(), record);
  EXPECT_FALSE(outcome.exact);
  ASSERT_FALSE(outcome.skipped.empty());
  EXPECT_THAT(record.steps[outcome.skipped[0]].action.text(), HasSubstr("Aside"));
}

TEST(RandomCluster, AFaultThatNeverStrikesIsCountedAsNone) {
  model::Tally tally;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    random_run(setup_of("nodes=1 faults={drops=1 crashes=1}"), seed,
               {.listing = true, .tally = &tally});
  }
  ASSERT_NE(tally.faults.find("drop"), nullptr);
  EXPECT_EQ(tally.faults["drop"], 0);
  EXPECT_GT(tally.faults["crash"], 0);
  EXPECT_EQ(tally.faults.find("pause"), nullptr);
}

TEST(RandomCluster, ALivelockThatNeedsALastingOneWayCutIsFound) {
  const std::string plan = "horizon=300 settle=200 faults={cuts=3} ";
  const std::string lasting = plan + "limits={outcasts=1 lasting_cuts=true}";
  const auto record = first_failure(setup_of(lasting, "needs-every-reply"), 200);
  ASSERT_TRUE(record);
  EXPECT_EQ(record->failure->property, "quorum-heard");
  EXPECT_FALSE(first_failure(setup_of(plan, "needs-every-reply"), 50));
  EXPECT_FALSE(first_failure(setup_of(lasting), 50));
}

TEST(RandomCluster, LosingTheQuorumIsNoLivenessBug) {
  const std::string doom =
      "limits={restarts=false outcasts=3} faults={crashes=1000000 cuts=1000000}";
  EXPECT_FALSE(first_failure(setup_of("horizon=300 settle=200 " + doom), 50));
  EXPECT_FALSE(first_failure(setup_of("horizon=300 " + doom), 50));
}

TEST(RandomCluster, AScriptMovesIntoTheRecordsSteps) {
  const auto setup = setup_of(
      "nodes=11 horizon=90 timing=bounded script=[{at=70 fault=restart nodes=[n2]}"
      " {at=30 fault=crash nodes=[n2]} {at=31 fault=restart nodes=[n1]}"
      " {at=40 fault=partition nodes=[n1 n3 n5 n7 n11]} {at=45 fault=jump nodes=[n1] amount=-7}"
      " {at=60 fault=heal} {at=60 fault=pause nodes=[n4]} {at=65 fault=resume nodes=[n4]}]");
  const run::Record record = run::run_calmly(chatter(), setup).record;
  std::vector<std::string> faults;
  for (const run::RecordedStep& step : record.steps) {
    if (world::find_fault_kind(step.action.verb) == nullptr) continue;
    faults.push_back(fmt::format("{} {}", *step.time, step.action.text()));
  }
  EXPECT_THAT(faults,
              testing::ElementsAre("30 crash n2", "40 partition n1+n3+n5+n7+n11", "45 jump n1 -7",
                                   "60 heal", "60 pause n4", "65 resume n4", "70 restart n2"));
  EXPECT_TRUE(record.setup.plan.find("script")->items.empty());
  const run::Outcome again = run::replay(chatter(), record);
  EXPECT_TRUE(again.exact);
  EXPECT_EQ(again.events, record.steps.size());
}

TEST(RandomCluster, ChanceNeverUndoesTheScript) {
  const auto setup = setup_of(
      "horizon=300 script=[{at=5 fault=cut nodes=[n1 n2]} {at=200 fault=crash nodes=[n3]}]"
      " faults={crashes=2 cuts=2}");
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const std::string steps = run::trace_text(random_run(setup, seed).record, {});
    EXPECT_THAT(steps, testing::AllOf(HasSubstr("cut n1 n2"), HasSubstr("crash n3")));
    EXPECT_THAT(steps, testing::Not(testing::AnyOf(HasSubstr("heal"), HasSubstr("restart n3"))));
  }
}

TEST(RandomCluster, AnImpossiblePlanIsRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"nodes=0", "nodes must be at least 1"},
      {"nodes=4294967295 clients=2", "at most 1000000"},
      {"network={min_latency=11}", "network.min_latency, 11, is above network.max_latency, 10"},
      {"network={min_latency=-1}", "network.min_latency must not be negative"},
      {"limits={drift=100}", "limits.drift must be below 100"},
      {"disk={sector_size=0}", "sector_size"},
      {"script=[{at=3 nodes=[n4]}]", "crash at 3 names n4, but the last node is n3"},
      {"clients=1 script=[{nodes=[n4]}]", "which is a client"},
      {"script=[{fault=cut nodes=[n1]}]", "takes two nodes"},
      {"script=[{fault=cut nodes=[n1 n1]}]", "names n1 twice"},
      {"script=[{fault=jump nodes=[n1] amount=101}]", "beyond limits.jump, 100"},
      {"script=[{at=1001 fault=heal}]", "horizon, 1000"},
      {"settle=1 script=[{fault=stabilise nodes=[n1 n2]}]", "must leave a majority"},
  };
  for (const auto& refusal : cases) {
    EXPECT_THAT([&] { setup_of(refusal.first); },
                testing::ThrowsMessage<InputError>(HasSubstr(refusal.second)));
  }
}

TEST(RandomCluster, ASnapshotThatCannotBeIsRefused) {
  const auto setup = setup_of("");
  run::Run run(chatter(), setup);
  run.start();
  run.step_calmly();
  const std::string text = text::to_text(run.snapshot().state);
  const std::vector<std::pair<std::string, std::string>> edits = {
      {"to=n2", "to=n9"},
      {"status=running", "status=down"},
      {"kind=timer", "kind=none"},
      {"kind=timer", "kind=message"},
      {"cuts=[]", "cuts=[[n1 n7]]"},
      {"drift=0", "drift=-100"},
      {"script_left=0", "script_left=1"}};
  for (const auto& [from, to] : edits) {
    run::Snapshot snapshot;
    snapshot.state = text::parse_value(std::string(text).replace(text.find(from), from.size(), to));
    EXPECT_THROW(run::Run(chatter(), setup).resume(snapshot), InputError) << to;
  }
}

}  // namespace
}  // namespace simcheck::detail::cluster
