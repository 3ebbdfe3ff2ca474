#include <gmock/gmock.h>

#include <functional>
#include <set>
#include <string>
#include <variant>

#include <simcheck/task_nodes.hpp>

namespace simcheck::detail::task_suite {
namespace {

struct Question {
  int number = 0;
  SIMCHECK_FIELDS(number)
};

struct Answer {
  std::string text;
  SIMCHECK_FIELDS(text)
};

constexpr NodeId first_node{0};
constexpr NodeId second_node{1};

/// Two nodes, each with a `main` that the test gives.
struct Pair {
  using Message = std::variant<Question, Answer>;
  using Node = TaskNode<Pair>;

  static inline std::array<std::function<Task<>(Node&)>, 2> mains;

  static Task<> main(Node& node) { return mains[node.context().self().index](node); }
};

ClusterPlan pair_plan() {
  ClusterPlan plan;
  plan.nodes = 2;
  plan.timing = Timing::bounded;
  return plan;
}

Task<> stay_idle(Pair::Node& /*node*/) { co_return; }

/// Tries everything that it can to be noticed as it is destroyed.
class LastWords {
 public:
  LastWords(Pair::Node& node, int& destructions) : node_(&node), destructions_(&destructions) {}
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords() {
    ++*destructions_;
    node_->context().send(second_node, Answer{"farewell"});
    static_cast<void>(node_->context().disk().store("will", "everything"));
    node_->context().step().always("heard", false);
    Step::current().always("heard", false);
    spawn("ghost", yield());
  }

 private:
  Pair::Node* node_;
  int* destructions_;
};

template <class Work>
Task<> with_last_words(Pair::Node& node, int& destructions, Work work) {
  const LastWords words(node, destructions);
  co_await work;
}

TEST(TaskNodes, ACrashDestroysEachFrameOnceAndNothingEscapes) {
  for (const Fault fault : {Fault::crash, Fault::kill, Fault::stop}) {
    int destructions = 0;
    const auto doomed = [&destructions](Pair::Node& node) -> Task<> {
      Mutex mutex;
      const Lock lock = co_await mutex.scoped_lock();
      spawn("sleeper", with_last_words(node, destructions, sleep_for(500)));
      co_await when_all(with_last_words(node, destructions, node.receive()),
                        with_last_words(node, destructions, timeout(500, mutex.lock())));
    };
    Pair::mains = {doomed, stay_idle};
    {
      ScriptedCluster<Pair> cluster(pair_plan());
      cluster.run_for(10);
      ASSERT_TRUE(cluster.inject(fault, {first_node}));
      EXPECT_EQ(destructions, 3);
      const std::uint64_t steps = cluster.steps();
      cluster.run_for(1000);
      EXPECT_EQ(cluster.steps(), steps);

      ASSERT_TRUE(cluster.inject(Fault::restart, {first_node}));
      cluster.run_for(10);
      EXPECT_EQ(destructions, 3);
      EXPECT_EQ(cluster.count("messages-sent"), 0);
      EXPECT_FALSE(cluster->file(first_node, "will").has_value());
      EXPECT_EQ(cluster.failure(), "");
    }
    EXPECT_EQ(destructions, 6);
  }
}

TEST(TaskNodes, AwaitRepliesSleepsAndTheDisk) {
  std::string log;
  const auto client = [&log](Pair::Node& node) -> Task<> {
    for (const Ticks limit : {20, 100}) {
      const auto answer = co_await node.request<Answer>(second_node, Question{1}, limit);
      log += answer ? answer->text : fmt::format("nothing by {}, ", now().ticks);
    }
  };
  const auto server = [](Pair::Node& node) -> Task<> {
    const Envelope<Question> question = co_await node.receive<Question>();
    co_await sleep_for(50);
    co_await node.append("notes", "kept");
    co_await node.sync("notes");
    const auto notes = co_await node.read("notes");
    node.context().send(question.from, Answer{std::string(notes.value)});
  };
  Pair::mains = {client, server};
  ScriptedCluster<Pair> cluster(pair_plan());
  EXPECT_EQ(cluster.run_until_idle(100), RunEnd::drained);
  EXPECT_EQ(log, "nothing by 20, kept");
  EXPECT_THAT(cluster.trace(), ::testing::HasSubstr("timer n1 main:timeout"));
}

TEST(TaskNodes, LeaveInTheMailboxWhatNoTaskWantsYet) {
  std::string log;
  const auto sender = [](Pair::Node& node) -> Task<> {
    node.context().send(second_node, Answer{"early"});
    for (const int number : {1, 2, 3}) {
      co_await sleep_for(20);
      node.context().send(second_node, Question{number});
    }
  };
  const auto receiver = [&log](Pair::Node& node) -> Task<> {
    const auto is_last = [](const Question& question) { return question.number == 3; };
    const auto last = co_await node.receive<Question>(is_last);
    log += show(last.message);
    for (int i = 0; i < 3; ++i) {
      const auto next = co_await node.receive();
      log += show(next.message);
    }
  };
  Pair::mains = {sender, receiver};
  ScriptedCluster<Pair>(pair_plan()).run_until_idle(100);
  EXPECT_EQ(log, "{number=3}Answer{text=early}Question{number=1}Question{number=2}");
}

TEST(TaskNodes, RunTheirReadyTasksInAnyOrderAndStopAtACrashInIo) {
  std::string log;
  const auto writer = [&log](Pair::Node& node, char name) -> Task<> {
    const DiskStatus status = co_await node.store("file", "bytes");
    log += status == DiskStatus::ok ? name : '!';
  };
  Pair::mains = {[&writer](Pair::Node& node) -> Task<> {
                   co_await when_all(writer(node, 'a'), writer(node, 'b'));
                 },
                 stay_idle};
  for (const Timing timing : {Timing::bounded, Timing::asynchronous}) {
    ClusterPlan plan = pair_plan();
    plan.timing = timing;
    plan.faults.disk.crashes = 1;
    plan.limits.restarts = false;
    std::set<std::string> logs;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      log.clear();
      Scheduler scheduler(seed);
      run::run_at_random(model::model_type<Cluster<Pair>>(), {.plan = to_value(plan)}, scheduler);
      logs.insert(log);
    }
    EXPECT_THAT(logs, ::testing::ElementsAre("", "a", "ab", "b", "ba"));
  }
}

}  // namespace
}  // namespace simcheck::detail::task_suite
