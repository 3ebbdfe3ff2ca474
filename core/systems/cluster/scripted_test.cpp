#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <set>

#include <simcheck/core/systems/cluster/scripted.hpp>

// Each rule of the network, of crashes and of clocks, on a cluster that is driven by hand.
namespace simcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Nodes that can be neither copied nor moved, and do what each test tells them.
struct Puppets {
  using Hook = std::function<void(Context<Puppets>&)>;
  using Message = int;
  using DurableState = std::vector<NodeId>;

  struct Plan : ClusterPlan {
    Plan() { network.min_latency = network.max_latency = 10; }
    Hook start, timer, stop, destroy;
  };

  class Node {
   public:
    Node() = default;
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    ~Node() { run(&Plan::destroy); }

    void on_start(Context<Puppets>& context) {
      context_ = context;
      run(&Plan::start);
    }
    void on_message(Context<Puppets>& context, NodeId from, int message) {
      note(context, fmt::format("got {} from {}", message, show(from)));
    }
    void on_timer(Context<Puppets>& context, Word name) {
      note(context, name.text());
      run(&Plan::timer);
    }
    static void on_disk(Context<Puppets>& context, Word name, const DiskCompletion& completion) {
      note(context,
           fmt::format("{} {} {}", name.text(), show(completion.status), completion.value));
    }
    void on_stop(Context<Puppets>& /*context*/) { run(&Plan::stop); }

   private:
    void run(Hook Plan::* hook) {
      if (const Hook& call = context_->system().plan->*hook) call(*context_);
    }
    static void note(Context<Puppets>& context, const std::string& what) {
      context.system().notes.push_back(
          fmt::format("{} {} {}", context.now().ticks, show(context.self()), what));
    }

    std::optional<Context<Puppets>> context_;
  };

  explicit Puppets(const Plan& given) : plan(&given) {}

  void watch_crash(const Cluster<Puppets>& cluster, NodeId id, Step& /*step*/) {
    EXPECT_EQ(cluster.node(id), nullptr);
    crashed.push_back(id);
  }

  const Plan* plan;
  std::vector<std::string> notes;
  std::vector<NodeId> crashed;
};

using Stage = ScriptedCluster<Puppets>;
constexpr NodeId n1{0};
constexpr NodeId n2{1};
constexpr NodeId n3{2};

/// n1 and n2 send each other a message as they start.
Puppets::Plan greetings() {
  Puppets::Plan plan;
  plan.start = [](Context<Puppets>& context) {
    if (context.self() != n3) context.send(context.self() == n1 ? n2 : n1, 7);
  };
  return plan;
}

/// n1 sends n2 a message as it starts, and n2 sets a timer in its first life.
Puppets::Plan mail_and_alarm() {
  Puppets::Plan plan;
  plan.start = [](Context<Puppets>& context) {
    if (context.self() == n1) context.send(n2, 7);
    if (context.self() == n2 && context.now().ticks == 0) context.set_timer("alarm", 20);
  };
  return plan;
}

TEST(ScriptedCluster, RunForTakesWhatIsDueAndMovesTimeOn) {
  Stage stage(mail_and_alarm());
  EXPECT_EQ(stage.run_for(9), RunEnd::drained);
  EXPECT_THAT(stage->system().notes, IsEmpty());
  stage.run_for(1);
  EXPECT_THAT(stage->system().notes, ElementsAre("10 n2 got 7 from n1"));
  stage.run_for(5000);
  EXPECT_EQ(stage.now().ticks, 5010);
  EXPECT_EQ(stage.count("messages-sent"), 1);
  EXPECT_EQ(stage.count("messages-delivered"), 1);
  EXPECT_EQ(stage.count("timers-fired"), 1);
  EXPECT_THAT(stage.trace(), HasSubstr("t=10  deliver n1 n2 message"));
}

TEST(ScriptedCluster, RunUntilIdleSaysWhetherItDrained) {
  EXPECT_EQ(Stage(greetings()).run_until_idle(2), RunEnd::drained);
  EXPECT_EQ(Stage(greetings()).run_until_idle(1), RunEnd::capped);

  Puppets::Plan plan = mail_and_alarm();
  plan.timer = [](Context<Puppets>& context) { context.step().always("quiet", false, "it rang"); };
  Stage stage(plan);
  EXPECT_EQ(stage.run_until_idle(10), RunEnd::failed);
  EXPECT_EQ(stage.failure(), "quiet: it rang");
}

TEST(ScriptedCluster, TimersDieWithTheNodeAndMessagesInFlightFollowThePlan) {
  for (const bool crashes_drop : {false, true}) {
    Puppets::Plan plan = mail_and_alarm();
    plan.network.crashes_drop = crashes_drop;
    Stage stage(plan);
    stage.run_for(1);
    stage.inject(Fault::crash, {n2});
    EXPECT_EQ(stage->node(n2), nullptr);
    stage.inject(Fault::restart, {n2});
    stage.run_for(100);
    EXPECT_EQ(stage->system().notes.size(), crashes_drop ? 0 : 1);
    EXPECT_EQ(stage.count("timers-fired"), 0);
  }
}

TEST(ScriptedCluster, WhatArrivesWhileANodeIsDownIsLost) {
  Stage stage(mail_and_alarm());
  stage.inject(Fault::kill, {n2});
  stage.run_for(15);
  stage.inject(Fault::restart, {n2});
  stage.run_for(100);
  EXPECT_THAT(stage->system().notes, IsEmpty());
  EXPECT_EQ(stage.count("messages-dropped"), 1);
}

TEST(ScriptedCluster, APausedNodesMailboxWaitsForItOrDiesWithIt) {
  for (const bool crashes : {false, true}) {
    Stage stage(mail_and_alarm());
    stage.inject(Fault::pause, {n2});
    stage.run_for(500);
    if (crashes) stage.inject(Fault::crash, {n2});
    stage.inject(crashes ? Fault::restart : Fault::resume, {n2});
    stage.run_for(100);
    if (crashes) {
      EXPECT_THAT(stage->system().notes, IsEmpty());
    } else {
      EXPECT_THAT(stage->system().notes, ElementsAre("500 n2 got 7 from n1", "500 n2 alarm"));
    }
  }
}

TEST(ScriptedCluster, ABoundedPauseEndsAtItsLimit) {
  Puppets::Plan plan = mail_and_alarm();
  plan.timing = Timing::bounded;
  plan.limits.pause = 15;
  Stage stage(plan);
  stage.inject(Fault::pause, {n2});
  stage.run_for(500);
  EXPECT_THAT(stage->system().notes, ElementsAre("15 n2 got 7 from n1", "20 n2 alarm"));
}

TEST(ScriptedCluster, EveryOrderOfFaultsIsLegalAndTimeMovesMeanwhile) {
  constexpr std::array faults = {Fault::crash, Fault::kill,   Fault::stop,
                                 Fault::pause, Fault::resume, Fault::restart};
  for (std::size_t order = 0; order < std::size_t{6} * 6 * 6 * 6; ++order) {
    Puppets::Plan plan = greetings();
    plan.timing = order % 5 < 2 ? Timing::bounded : Timing::asynchronous;
    plan.destroy = [](Context<Puppets>& context) { EXPECT_FALSE(context.alive()); };
    Stage stage(plan);
    for (std::size_t rest = order, i = 0; i < 4; ++i, rest /= 6) {
      stage.inject(faults[rest % 6], {n2});
      stage.run_for(7);
    }
    stage.inject(Fault::crash, {n2});
    stage.run_for(72);
    ASSERT_TRUE(stage.inject(Fault::restart, {n2}));
    stage.inject(Fault::crash, {n1});
    stage.inject(Fault::restart, {n1});
    stage.run_for(10);
    ASSERT_EQ(stage->system().notes.back(), "110 n2 got 7 from n1");
  }
}

TEST(ScriptedCluster, ACutDropsOrHoldsWhatIsInFlightAndLeavesTheOtherWayOpen) {
  for (const bool hold : {false, true}) {
    for (const Ticks length : {2, 50}) {
      Puppets::Plan plan = greetings();
      plan.network.partitions_hold = hold;
      Stage stage(plan);
      stage.inject(Fault::cut, {n1, n2});
      stage.run_for(length);
      stage.inject(Fault::heal);
      stage.run_for(100);
      std::vector<std::string> expected = {"10 n1 got 7 from n2"};
      if (hold) expected.push_back(fmt::format("{} n2 got 7 from n1", std::max<Ticks>(length, 10)));
      EXPECT_THAT(stage->system().notes, testing::UnorderedElementsAreArray(expected));
    }
  }
}

TEST(ScriptedCluster, APartitionKeepsEachSideTogether) {
  Stage together(greetings());
  together.inject(Fault::partition, {n1, n2});
  together.run_for(100);
  EXPECT_EQ(together.count("messages-delivered"), 2);
  EXPECT_FALSE(together->reaches(n3, n1));

  Stage apart(greetings());
  apart.inject(Fault::partition, {n1, n3});
  apart.run_for(100);
  EXPECT_EQ(apart.count("messages-dropped"), 2);
  EXPECT_EQ(apart.count("partition"), 1);
}

TEST(ScriptedCluster, OnlyANodeInTroubleBecomesAnOutcast) {
  for (const bool troubled : {false, true}) {
    Puppets::Plan plan = mail_and_alarm();
    plan.settle = 100;
    plan.limits.outcasts = 1;
    Stage stage(plan);
    if (troubled) stage.inject(Fault::crash, {n2});
    ASSERT_TRUE(stage.inject(Fault::stabilise, {n2}));
    EXPECT_EQ(stage->is_outcast(n2), troubled);
  }
}

TEST(ScriptedCluster, AFifoLinkKeepsItsOrderThroughLossAndDuplication) {
  Puppets::Plan plan;
  plan.network = {.min_latency = 1, .max_latency = 50, .fifo = true};
  plan.start = [](Context<Puppets>& context) {
    for (int number = 0; number < 40; ++number) context.broadcast(number);
  };
  plan.nodes = 7;
  Stage stage(plan);
  stage.inject(Fault::drop, {n1, n2});
  stage.inject(Fault::duplicate, {n1, n2});
  stage.run_for(100);
  std::vector<int> numbers;
  for (const std::string& note : stage->system().notes) {
    const std::size_t start = note.find("n2 got ");
    if (start != std::string::npos && note.ends_with("n1"))
      numbers.push_back(std::stoi(note.substr(start + 7)));
  }
  std::vector<int> expected = {1};
  for (int number = 1; number < 40; ++number) expected.push_back(number);
  EXPECT_EQ(numbers, expected);
}

TEST(ScriptedCluster, TimersFeelDriftButNotJumps) {
  Puppets::Plan plan;
  plan.limits.drift = 50;
  plan.start = [](Context<Puppets>& context) { context.set_timer("alarm", 300); };
  Stage stage(plan);
  stage.inject(Fault::skew, {n1}, 40);
  stage.inject(Fault::jump, {n1}, -15);
  stage.inject(Fault::drift, {n2}, 50);
  stage.inject(Fault::drift, {n3}, -25);
  stage.run_for(1000);
  EXPECT_THAT(stage->system().notes, ElementsAre("300 n2 alarm", "325 n1 alarm", "300 n3 alarm"));
  EXPECT_THAT(stage.trace(),
              testing::AllOf(HasSubstr("t=200  timer n2"), HasSubstr("t=300  timer n1"),
                             HasSubstr("t=400  timer n3")));
}

TEST(ScriptedCluster, TimersAreReplacedCancelledAndSaturate) {
  constexpr Ticks longest = Instant::never().ticks;
  Puppets::Plan plan;
  plan.nodes = 1;
  plan.start = [](Context<Puppets>& context) {
    context.set_timer("alarm", 5);
    context.set_timer("alarm", 8);
    context.set_timer("gone", 6);
    context.cancel_timer("gone");
    EXPECT_FALSE(context.has_timer("gone"));
  };
  plan.timer = [](Context<Puppets>& context) {
    context.set_timer("never", longest);
    context.set_timer("hardly-ever", longest - 1);
    EXPECT_TRUE(context.has_timer("never"));
  };
  Stage stage(plan);
  stage.run_for(10);
  stage.inject(Fault::drift, {n1}, 10);
  EXPECT_EQ(stage.run_until_idle(10), RunEnd::drained);
  EXPECT_THAT(stage->system().notes, ElementsAre("8 n1 alarm"));

  plan.start = [](Context<Puppets>& context) { context.set_timer("odd", 2, 1); };
  EXPECT_THROW(Stage{plan}, std::invalid_argument);
  plan.network.min_latency = 11;
  EXPECT_THROW(Stage{plan}, InputError);
}

TEST(ScriptedCluster, PowerLossKillAndStopDifferInWhatSurvives) {
  const std::vector<std::pair<Fault, std::vector<std::string>>> cases = {
      {Fault::crash, {"a", "ab"}}, {Fault::kill, {"ab"}}, {Fault::stop, {"abc"}}};
  for (const auto& [fault, possible] : cases) {
    Puppets::Plan plan;
    plan.start = [](Context<Puppets>& context) {
      context.disk().append("file", "a");
      context.disk().sync("file");
      context.disk().append("file", "b");
    };
    plan.stop = [](Context<Puppets>& context) { context.disk().append("file", "c"); };
    std::set<std::string> seen;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      Stage stage(plan, seed);
      stage.inject(fault, {n1});
      seen.emplace(*stage->file(n1, "file"));
    }
    EXPECT_THAT(seen, testing::ElementsAreArray(possible));
  }
}

TEST(ScriptedCluster, ADiskFailsUntilItIsRepaired) {
  std::vector<DiskStatus> results;
  Puppets::Plan plan;
  plan.nodes = 1;
  plan.start = [](Context<Puppets>& context) { context.set_timer("write", 1); };
  plan.timer = [&results](Context<Puppets>& context) {
    results.push_back(context.disk().append("file", "a"));
    context.set_timer("write", 1);
  };
  Stage stage(plan);
  for (const Fault fault :
       {Fault::repair_disk, Fault::break_disk, Fault::repair_disk, Fault::fill_disk}) {
    stage.inject(fault, {n1});
    stage.run_for(1);
  }
  EXPECT_THAT(results,
              ElementsAre(DiskStatus::ok, DiskStatus::io_error, DiskStatus::ok, DiskStatus::full));
}

TEST(ScriptedCluster, ASystemIsToldOfEveryWayInWhichAProcessEnds) {
  Puppets::Plan plan = mail_and_alarm();
  plan.timer = [](Context<Puppets>& context) { context.halt(); };
  Stage stage(plan);
  stage.inject(Fault::crash, {n1});
  stage.inject(Fault::kill, {n3});
  stage.inject(Fault::restart, {n3});
  stage.inject(Fault::pause, {n3});
  stage.inject(Fault::resume, {n3});
  stage.inject(Fault::stop, {n3});
  stage.run_for(100);
  EXPECT_THAT(stage->system().crashed, ElementsAre(n1, n3, n3, n2));
}

TEST(ScriptedCluster, DurableStateOutlivesACrashAndObeysTheDisk) {
  std::vector<DiskStatus> results;
  Puppets::Plan plan;
  plan.start = plan.destroy = [&results](Context<Puppets>& context) {
    if (context.self() != n2) return;
    std::vector<NodeId> starts = context.load().value_or(std::vector<NodeId>());
    starts.push_back(n2);
    results.push_back(context.store(starts));
  };
  Stage stage(plan);
  stage.inject(Fault::crash, {n2});
  EXPECT_THAT(*stage->durable(n2), ElementsAre(n2));
  stage.inject(Fault::restart, {n2});
  stage.inject(Fault::kill, {n2});
  stage.inject(Fault::fill_disk, {n2});
  stage.inject(Fault::restart, {n2});
  using enum DiskStatus;
  EXPECT_THAT(results, ElementsAre(ok, crashed, ok, crashed, full));
  EXPECT_THAT(*stage->durable(n2), ElementsAre(n2, n2));
  EXPECT_EQ(stage->durable(n1), nullptr);
}

/// What the file of a lone node holds after a power loss at `time`, over many seeds.
std::set<std::string> survivors(Puppets::Plan plan, Ticks time) {
  plan.nodes = 1;
  std::set<std::string> seen;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Stage stage(plan, seed);
    stage.run_for(time);
    stage.inject(Fault::crash, {n1});
    EXPECT_EQ(stage.run_until_idle(0), RunEnd::drained);
    seen.emplace(stage->file(n1, "file").value_or("no file"));
  }
  return seen;
}

TEST(ScriptedCluster, ASlowSyncCoversOnlyWhatWasWrittenBeforeItBegan) {
  Puppets::Plan plan;
  plan.start = [](Context<Puppets>& context) {
    context.disk().store("file", "");
    context.disk().append("file", "a");
    context.submit("second", DiskRequest::append("file", "b"), 5, 5);
    context.submit("sync", DiskRequest::sync("file"), 10, 10);
  };
  EXPECT_THAT(survivors(plan, 4), ElementsAre("", "a", "ab"));
  EXPECT_THAT(survivors(plan, 9), ElementsAre("", "a", "ab"));
  EXPECT_THAT(survivors(plan, 10), ElementsAre("a", "ab"));
}

TEST(ScriptedCluster, ADiskRequestCompletesLaterAndWaitsForAPausedNode) {
  Puppets::Plan plan;
  plan.nodes = 1;
  plan.start = [](Context<Puppets>& context) {
    context.submit("read", DiskRequest::read("moved", 1), 30, 30);
    context.submit("move", DiskRequest::rename("file", "moved"), 20, 20);
    context.submit("write", DiskRequest::write("file", 0, "abc"), 10, 10);
    context.submit("early", DiskRequest::sync("file"), 15, 15);
    EXPECT_FALSE(context.disk().exists("file"));
  };
  Stage stage(plan);
  stage.run_for(25);
  stage.inject(Fault::pause, {n1});
  stage.run_for(25);
  stage.inject(Fault::resume, {n1});
  stage.run_for(25);
  EXPECT_THAT(stage->system().notes, ElementsAre("10 n1 write ok ", "15 n1 early not-found ",
                                                 "20 n1 move ok ", "50 n1 read ok bc"));
  EXPECT_THAT(stage.trace(), HasSubstr("t=20  complete n1 move"));
}

TEST(ScriptedCluster, AHandlerSeesItsOwnChangesToManyTimers) {
  Puppets::Plan plan;
  plan.nodes = 1;
  plan.start = [](Context<Puppets>& context) {
    for (std::uint64_t i = 0; i < 100; ++i) {
      context.set_timer(Word("alarm", i), 5);
      if (i % 3 == 0) context.cancel_timer(Word("alarm", i / 3));
      EXPECT_EQ(context.has_timer(Word("alarm", i / 2)), i / 2 > i / 3) << i;
    }
  };
  Stage stage(plan);
  stage.run_for(5);
  EXPECT_EQ(stage.count("timers-fired"), 66);
}

TEST(ScriptedCluster, NothingEscapesFromADeadNodesContext) {
  const auto misbehave = [](Context<Puppets>& context) {
    context.broadcast(1);
    context.set_timer("ghost", 1);
    context.step().always("never-seen", false);
    EXPECT_EQ(context.disk().append("file", "boo"), DiskStatus::crashed);
  };
  int destroyed = 0;
  std::optional<Context<Puppets>> first_life;
  Puppets::Plan plan;
  plan.destroy = [&](Context<Puppets>& context) {
    ++destroyed;
    EXPECT_EQ(NodeContext::current()->self(), context.self());
    misbehave(context);
  };
  plan.start = [&](Context<Puppets>& context) {
    if (context.self() != n1) return;
    if (first_life) misbehave(*first_life);
    first_life = context;
  };
  {
    Stage stage(plan);
    stage.inject(Fault::crash, {n1});
    stage.inject(Fault::restart, {n1});
    EXPECT_EQ(stage.run_until_idle(0), RunEnd::drained);
    EXPECT_EQ(stage.count("messages-sent"), 0);
    EXPECT_EQ(stage->file(n1, "file"), std::nullopt);
    EXPECT_EQ(destroyed, 1);
  }
  EXPECT_EQ(destroyed, 4);
  EXPECT_EQ(NodeContext::current(), nullptr);
}

TEST(ScriptedCluster, AFaultOrAMessageForANodeThatIsNotThereIsRefused) {
  Puppets::Plan plan;
  EXPECT_THAT([&] { Stage(plan).inject(Fault::crash, {NodeId{3}}); },
              testing::ThrowsMessage<InputError>(HasSubstr("names n4, but the last node is n3")));
  EXPECT_THAT([&] { return Stage(plan)->node(NodeId{3}); },
              testing::ThrowsMessage<std::out_of_range>(HasSubstr("there is no n4")));
  plan.start = [](Context<Puppets>& context) { context.send(NodeId{3}, 0); };
  EXPECT_THAT([&] { Stage{plan}; },
              testing::ThrowsMessage<std::out_of_range>(HasSubstr("n1 sent message to n4")));
}

}  // namespace
}  // namespace simcheck
