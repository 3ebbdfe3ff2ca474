// The public names of cluster.hpp, disk.hpp and history.hpp in 1.0.

#include <simcheck/cluster.hpp>
#include <simcheck/disk.hpp>
#include <simcheck/gtest.hpp>
#include <simcheck/history.hpp>

namespace v1_clusters {

using namespace simcheck;

struct Put {
  OperationId id = 0;
  SIMCHECK_FIELDS(id)
  [[nodiscard]] std::string describe() const { return "put"; }
};
struct Stored {
  OperationId id = 0;
  SIMCHECK_FIELDS(id)
  [[nodiscard]] static Word name() { return "Done"; }
};

struct Store {
  using Spec = spec::KeyValue<int, int>;
  using Message = std::variant<Put, Stored>;
  enum class Bug : std::uint8_t { none, halts };

  struct Plan : ClusterPlan {
    Plan() {
      nodes = 2;
      clients = 1;
      timing = Timing::asynchronous;
      horizon = 100;
      settle = 200;
      max_steps = 1000;
      network = NetworkSettings{.min_latency = 1,
                                .max_latency = 5,
                                .fifo = false,
                                .partitions_hold = false,
                                .crashes_drop = false};
      disk = DiskSettings{.profile = DiskProfile::ext4};
      faults = FaultBudget{.crashes = 1,
                           .kills = 1,
                           .stops = 1,
                           .pauses = 1,
                           .partitions = 1,
                           .cuts = 1,
                           .drops = FaultBudget::unlimited,
                           .duplicates = 1,
                           .skews = 1,
                           .jumps = 1,
                           .drifts = 1,
                           .disk_outages = 1,
                           .disk = {.crashes = 1}};
      limits = FaultLimits{.pause = 9,
                           .skew = 9,
                           .jump = 9,
                           .drift = 9,
                           .restarts = true,
                           .outcasts = 0,
                           .lasting_cuts = false};
    }
  };

  struct Server {
    void on_message(Context<Store>& context, NodeId from, Put put) {
      EXPECT_EQ(NodeContext::current()->self(), context.self());
      if (context.system().bug == Bug::halts) context.halt();
      if (context.disk().store("value", "7") != DiskStatus::ok || !context.alive()) return;
      context.log("stored at {}", context.now().ticks);
      context.send(from, Stored{put.id});
    }
    void on_stop(Context<Store>& context) { context.step().count("stops"); }
  };

  struct Client {
    OperationId id = 0;
    bool answered = false;
    SIMCHECK_FIELDS(id, answered)

    void on_start(Context<Store>& context) {
      EXPECT_EQ(context.nodes().size() + context.clients().size(), 3U);
      EXPECT_EQ(context.peers().size(), context.majority());
      id = context.system().history.invoke(context.step(), context.self(), Spec::put(1, 7));
      context.set_timer("retry", 1, 5);
    }
    void on_timer(Context<Store>& context, Word name) {
      context.broadcast(Put{id});
      context.set_timer(name, 20);
    }
    void on_message(Context<Store>& context, NodeId /*from*/, Stored stored) {
      if (!context.has_timer("retry")) return;
      context.cancel_timer("retry");
      context.system().history.done(context.step(), stored.id);
      answered = true;
    }
  };
  using Node = std::variant<Server, Client>;

  Store(const Plan& /*plan*/, Bug planted) : bug(planted) {}
  Bug bug;
  Linearizable<Spec> history;
  SIMCHECK_FIELDS(history)

  static std::string validate(const Plan& plan) { return plan.nodes == 2 ? "" : "two nodes"; }
  static Node make_node(NodeId id) { return id.index < 2 ? Node(Server{}) : Node(Client{}); }
  void declare(Check& check) const { history.declare(check); }
  void watch(const Cluster<Store>& cluster, NodeId id, Step& step) {
    step.always("runs", cluster.node(id) != nullptr && !cluster.is_paused(id));
  }
  void check(const Cluster<Store>& cluster, Check& check) const {
    if (cluster.is_stable()) check.eventually("answered", settled(cluster));
  }
  void finish(const Cluster<Store>& cluster, Check& check) {
    check.always("stored", cluster.file(NodeId{0}, "value") || cluster.file(NodeId{1}, "value"));
  }
  [[nodiscard]] bool settled(const Cluster<Store>& cluster) const {
    return cluster.node<Client>(*cluster.clients().begin())->answered;
  }
  [[nodiscard]] std::uint64_t abstract_state(const Cluster<Store>& cluster) const {
    return settled(cluster) ? 1 : 0;
  }
};
SIMCHECK_TEST(Cluster<Store>, "v1-store");

TEST(Version1, ScriptedCluster) {
  Store::Plan plan;
  plan.script = {ScriptedFault{.at = 0, .fault = Fault::crash, .nodes = {NodeId{1}}, .amount = 0}};
  ScriptedCluster<Store> cluster(plan, 1, Store::Bug::none);
  EXPECT_TRUE(cluster.inject(Fault::cut, {NodeId{0}, NodeId{1}}));
  EXPECT_EQ(cluster.run_until_idle(1), RunEnd::capped);
  EXPECT_EQ(cluster.run_for(50), RunEnd::drained) << cluster.failure() << cluster.trace();
  EXPECT_EQ(cluster.now(), Instant{50});
  EXPECT_GE(cluster.steps(), cluster.count("messages-delivered"));
  EXPECT_FALSE(cluster->reaches(NodeId{0}, NodeId{1}) || cluster->is_outcast(NodeId{0}));
  EXPECT_EQ((*cluster).nodes().size(), cluster->plan().nodes);
  EXPECT_LE(cluster->now(), cluster.now());
  EXPECT_EQ(cluster->system().history.history().operations().size(), 1U);

  using enum Fault;
  EXPECT_EQ(
      show(std::vector{crash, kill, stop, pause, partition, cut, drop, duplicate, skew, jump, drift,
                       break_disk, fill_disk, restart, resume, heal, repair_disk, stabilise}),
      "[crash kill stop pause partition cut drop duplicate skew jump drift break-disk "
      "fill-disk restart resume heal repair-disk stabilise]");
}

struct Files {
  bool used = false;

  void actions(Actions& enabled) const {
    if (!used) enabled.add("use");
  }
  void apply(const Action& /*action*/, Step& step) {
    used = true;
    Disk disk(DiskSettings{.profile = DiskProfile::posix,
                           .sector_size = 512,
                           .atomic_sectors = true,
                           .powersafe_overwrite = true,
                           .garbage = false,
                           .capacity = 0});
    DiskBudget budget{
        .crashes = 0, .damage = 0, .errors = 0, .full = 0, .lying_syncs = 0, .bit_rot = 0};
    disk.declare_faults(step, budget);
    DiskIo io = disk.io(step, budget);
    EXPECT_EQ(io.make_directory("d"), DiskStatus::ok);
    const DiskResult<FileHandle> file = io.open_or_create("d/a");
    for (const DiskStatus status :
         {file.status, io.write(file.value, 0, "ab"), io.append("d/a", "cd"), io.truncate("d/a", 3),
          io.sync(file.value), io.close(file.value), io.rename("d/a", "d/b"),
          io.sync_directory("d"), io.store("c", "x"), io.remove("c")}) {
      EXPECT_EQ(status, DiskStatus::ok);
    }
    io.crash_point();
    EXPECT_EQ(io.read("d/b", 1, 5).value, "bc");
    EXPECT_EQ(io.size("d/b").value, 3U);
    EXPECT_EQ(io.list("d").value.size(), 1U);
    EXPECT_EQ(io.open("d/a").status, DiskStatus::not_found);
    EXPECT_FALSE(io.exists("c"));
    disk.break_down();
    EXPECT_EQ(io.append("d/b", "e"), DiskStatus::io_error);
    disk.repair();
    disk.fill_up();
    EXPECT_EQ(io.append("d/b", "e"), DiskStatus::full);
    disk.fence();
    EXPECT_TRUE(disk.fenced());
    EXPECT_EQ(io.append("d/b", "e"), DiskStatus::crashed);
    disk.end_process();
    EXPECT_EQ(disk.peek("d/b"), "abc");
    disk.lose_power(step, budget);

    Linearizable<spec::Queue<int>> history("fifo", {},
                                           HistoryBudget{.steps = 9, .memory = 1 << 20});
    history.refused(step, history.invoke(step, "a", spec::Queue<int>::enqueue(1)));
    history.unknown(step, history.invoke(step, "b", spec::Queue<int>::dequeue()));
  }
};
SIMCHECK_TEST(Files, "v1-files");

struct Sum {
  using Input = int;
  using Output = int;
  int total = 0;
  SIMCHECK_FIELDS(total)
  int apply(int amount) { return total += amount; }
  static bool is_read_only(int amount) { return amount == 0; }
  static int key(int /*amount*/) { return 0; }
  static std::string describe(int amount) { return "add " + std::to_string(amount); }
};

template <class Spec>
bool allows(std::initializer_list<typename Spec::Input> inputs) {
  History<Spec> history;
  for (const auto& input : inputs) history.invoke("client", input);
  return history.check().verdict == Linearization::Verdict::passed;
}

TEST(Version1, Histories) {
  History<Sum> history;
  history.done(history.invoke("a", 2), 2);
  history.refused(history.invoke("b", 5));
  const OperationId read = history.invoke("a", 0);
  EXPECT_TRUE(history.is_open(read));
  history.done(read, 7);
  const Linearization result = history.check(HistoryBudget{});
  EXPECT_EQ(result.verdict, Linearization::Verdict::failed);
  EXPECT_EQ(result.order.size(), 1U);
  EXPECT_EQ(result.culprit, read);
  EXPECT_EQ(history.expected(result), 2);
  EXPECT_NE(history.explain(result).find(history.describe(read)), std::string::npos);
  const Operation<Sum>& operation = history.operations().at(read);
  EXPECT_EQ(operation.output, 7);

  using Register = spec::Register<int>;
  using Texts = spec::KeyValue<int, std::string>;
  using Set = spec::Set<int>;
  EXPECT_TRUE(
      allows<Register>({Register::read(), Register::write(1), Register::compare_and_set(1, 2)}));
  EXPECT_TRUE(allows<Texts>({Texts::get(1), Texts::append(1, "a")}));
  EXPECT_TRUE(allows<Set>({Set::add(1), Set::remove(1), Set::contains(1), Set::read()}));
}

}  // namespace v1_clusters
