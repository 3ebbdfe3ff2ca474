#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <simcheck/core/codec/descriptor.hpp>
#include <simcheck/core/codec/scratch.hpp>
#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/core/systems/programs/programs.hpp>
#include <simcheck/core/systems/programs/tracer/tracee.hpp>
#include <simcheck/core/systems/tasks/timing.hpp>

namespace simcheck::detail::programs {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string probe(const std::string& arguments, const std::string& name = "probe") {
  return fmt::format("'{}/{}' {}", SIMCHECK_BINARY_DIR, name, arguments);
}

struct Ran {
  run::Record record;
  std::string trace;
  model::Tally tally;

  [[nodiscard]] std::string property() const {
    return record.failure ? record.failure->property : "";
  }
  [[nodiscard]] bool passed() const { return !record.failure && tally.inconclusive.empty(); }
};

/// Calmly, or with a seed at random.
template <class Model = Commands>
Ran run_plan(const typename Model::Plan& plan, std::optional<std::uint64_t> seed = {},
             bool unfold = false) {
  EXPECT_EQ(Model::validate(plan), "");
  const model::ModelType& type = model::model_type<Model>();
  const run::Setup setup{"programs", "", to_value(plan)};
  run::TraceRecorder recorder;
  if (unfold) recorder.unfold();
  Scheduler scheduler(seed.value_or(0));
  const run::Outcome outcome = seed ? run::run_at_random(type, setup, scheduler, recorder.options())
                                    : run::run_calmly(type, setup, recorder.options());
  return {outcome.record, run::trace_text(outcome.record, recorder.step_traces()),
          recorder.tally()};
}

Ran run_client(const std::string& arguments) { return run_plan({.clients = {probe(arguments)}}); }

class Traced : public testing::Test {
  void SetUp() override {
    if (!tracer::why_tracing_fails().empty()) GTEST_SKIP() << tracer::why_tracing_fails();
  }
};

TEST_F(Traced, ProgramsGetWhatTheRealKernelGivesThem) {
  for (const char* part : {"threads", "processes", "signals", "timers", "sendfile"}) {
    // NOLINTNEXTLINE(bugprone-command-processor): the command is our own.
    const int status = std::system(probe(part).c_str());
    EXPECT_EQ(status, 0) << part << " on the real kernel";
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      const std::string command = probe(part, seed % 2 == 0 ? "probe" : "probe-static");
      const Ran ran = run_plan({.clients = {command}}, seed);
      EXPECT_TRUE(ran.passed()) << ran.trace;
      const run::Outcome again = run::replay(model::model_type<Commands>(), ran.record);
      EXPECT_TRUE(again.exact) << ran.trace;
    }
  }
}

TEST_F(Traced, AFailureBetweenTwoMillisecondsReplays) {
  const Ran ran = run_plan({.clients = {"sleep 0.0015; exit 1"}}, 1);
  ASSERT_EQ(ran.property(), "client-exit");
  EXPECT_TRUE(run::replay(model::model_type<Commands>(), ran.record).exact) << ran.trace;
}

TEST_F(Traced, TimeAndChanceComeFromTheRun) {
  const std::string first = run_client("chance").trace;
  EXPECT_THAT(first, HasSubstr("n1 100 1704067200 "));
  EXPECT_EQ(run_client("chance").trace, first);
  EXPECT_NE(run_plan({.clients = {probe("chance")}, .entropy = 1}).trace, first);
  EXPECT_THAT(run_client("sleep 86400").trace, HasSubstr("[t=86400000] "));
}

TEST_F(Traced, NothingReachesARealListenerOrChangesARealFile) {
  const codec::Scratch scratch;
  const std::filesystem::path kept = scratch / "kept";
  const std::filesystem::path folder = kept.parent_path();
  std::ofstream(kept) << "real";
  const auto written = std::filesystem::last_write_time(kept);
  const auto permissions = std::filesystem::status(kept).permissions();

  sockaddr_in loopback = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  sockaddr_un local = {AF_UNIX};
  (folder / "socket").string().copy(local.sun_path, sizeof local.sun_path - 1);
  const auto listen_at = [](auto& address) {
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    codec::Descriptor listener(::socket(generic->sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0));
    EXPECT_EQ(::bind(listener.get(), generic, size), 0);
    EXPECT_EQ(::listen(listener.get(), 1), 0);
    EXPECT_EQ(::getsockname(listener.get(), generic, &size), 0);
    return listener;
  };
  const std::array listeners = {listen_at(loopback), listen_at(local)};

  const Ran ran =
      run_client(fmt::format("inside '{}' {}", folder.string(), ntohs(loopback.sin_port)));
  EXPECT_TRUE(ran.passed()) << ran.trace;
  for (const codec::Descriptor& listener : listeners) {
    EXPECT_EQ(::accept(listener.get(), nullptr, nullptr), -1);
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 2);
  EXPECT_EQ(std::filesystem::file_size(kept), 4);
  EXPECT_EQ(std::filesystem::last_write_time(kept), written);
  EXPECT_EQ(std::filesystem::status(kept).permissions(), permissions);
}

TEST_F(Traced, EndingsAreJudged) {
  EXPECT_EQ(run_client("exit 3").property(), "client-exit");
  EXPECT_THAT(run_client("crash").record.failure->message,
              ContainsRegex("SIGSEGV at .*probe\\+0x"));
  EXPECT_EQ(run_plan({.servers = {probe("exit 0")}, .clients = {probe("sleep 1")}}).property(),
            "server-exit");
  EXPECT_EQ(run_plan({.servers = {probe("sleep 20")}}).property(), "server-exit");
  const Ran stuck = run_client("echo");
  EXPECT_EQ(stuck.property(), "clients-end");
  EXPECT_THAT(stuck.record.failure->message, HasSubstr("waits in accept"));

  // A server may leave a daemon behind, which must then live on.
  const auto daemon = [](const std::string& arguments) {
    return run_plan(
        {.servers = {"sh -c \"" + probe(arguments) + " &\""}, .clients = {probe("sleep 9")}});
  };
  EXPECT_TRUE(daemon("echo").passed());
  EXPECT_EQ(daemon("sleep 6").property(), "server-exit");
}

TEST_F(Traced, NothingIsGuessed) {
  EXPECT_THAT(show(run_client("needs-more").tally.inconclusive), HasSubstr("msgget"));
  const Ran copes = run_client("copes");
  EXPECT_TRUE(copes.passed());
  EXPECT_THAT(show(copes.tally.assumptions), HasSubstr("ENOSYS for io_uring_setup"));
  const Ran spins = run_plan({.clients = {probe("spin")}, .spin_seconds = 0.02});
  EXPECT_EQ(spins.property(), "hang");
  EXPECT_THAT(spins.record.failure->message, ContainsRegex("spins at 0x.*probe\\+0x"));
}

TEST_F(Traced, FilesAreCopiedAndShellSyntaxWorks) {
  const codec::Scratch scratch;
  std::ofstream(scratch / "settings") << "one\n";
  const Ran ran = run_plan({.clients = {"echo $WORD >> settings; mkdir /tmp/d.$$ && cat settings"},
                            .environment = {"WORD=two"},
                            .files = {scratch / "settings"}});
  EXPECT_TRUE(ran.passed()) << ran.trace;
  EXPECT_THAT(ran.trace, ContainsRegex("] one\n.*] two\n"));
  EXPECT_EQ(std::filesystem::file_size(scratch / "settings"), 4);
}

TEST_F(Traced, ARecordWarnsOfAChangedExecutable) {
  const codec::Scratch scratch;
  const std::string script = scratch / "client.sh";
  std::ofstream(script) << "true\n";
  const run::Record record = run_plan({.clients = {"sh " + script}}).record;
  const auto warnings = [&record] {
    model::Tally tally;
    run::replay(model::model_type<Commands>(), record, {.tally = &tally});
    return show(tally.warnings);
  };
  EXPECT_THAT(warnings(), Not(HasSubstr("has changed")));
  std::ofstream(script, std::ios::app) << "true\n";
  EXPECT_THAT(warnings(), HasSubstr("client.sh has changed"));
}

/// The trace of a server that ticks each second, for six seconds.
std::string ticks_under(std::vector<ScriptedFault> script) {
  const Ran ran = run_plan({.servers = {probe("ticks")},
                            .horizon = 6000,
                            .faults = {},
                            .limits = {.skew = 500, .jump = 500, .drift = 50},
                            .script = std::move(script)});
  EXPECT_TRUE(ran.passed()) << ran.trace;
  return ran.trace;
}

TEST_F(Traced, FaultsStrikeProcessesAndDisks) {
  const std::vector<NodeId> n1 = {{0}};
  const auto then_restart = [&n1](Fault fault) {
    return ticks_under({{2500, fault, n1}, {3000, Fault::restart, n1}});
  };
  EXPECT_THAT(then_restart(Fault::crash),
              ContainsRegex("(kept|lost) write node/ticks.*t=3001] found"));
  EXPECT_THAT(then_restart(Fault::kill), AllOf(HasSubstr("found 2"), Not(HasSubstr("stopping"))));
  EXPECT_THAT(then_restart(Fault::stop),
              AllOf(HasSubstr("found 2"), HasSubstr("[t=2500] stopping")));
  EXPECT_THAT(ticks_under({{500, Fault::pause, n1}, {3501, Fault::resume, n1}}),
              AllOf(HasSubstr("tick 3500 3500 ok"), Not(HasSubstr("tick 1000"))));
  EXPECT_THAT(ticks_under({{500, Fault::break_disk, n1}, {1500, Fault::repair_disk, n1}}),
              AllOf(HasSubstr("tick 1000 1000 EIO"), HasSubstr("tick 2000 2000 ok")));
  EXPECT_THAT(ticks_under({{500, Fault::fill_disk, n1}, {1500, Fault::repair_disk, n1}}),
              HasSubstr("tick 1000 1000 ENOSPC"));
}

TEST_F(Traced, FaultsStrikeClocks) {
  const std::vector<NodeId> n1 = {{0}};
  EXPECT_THAT(ticks_under({{500, Fault::jump, n1, 200}, {1500, Fault::jump, n1, 200}}),
              HasSubstr("tick 2000 2400"));
  EXPECT_THAT(ticks_under({{500, Fault::jump, n1, 200}, {1500, Fault::skew, n1, -300}}),
              HasSubstr("tick 2000 1700"));
  EXPECT_THAT(ticks_under({{1, Fault::drift, n1, -50}}), HasSubstr("[t=4001] tick 2000 2000"));
}

TEST_F(Traced, FaultsStrikeTheNetwork) {
  ProgramPlan plan{.servers = {probe("gossip 10.0.0.2"), probe("gossip 10.0.0.1")},
                   .horizon = 3100};
  const auto heard = [](const Ran& ran) {
    std::string rounds;
    for (const char* line :
         {"n1: [t=1000] heard 0", "n2: [t=1000] heard 0", "n2: [t=2000] heard 1"}) {
      rounds += ran.trace.find(line) != std::string::npos ? 'y' : 'n';
    }
    return rounds;
  };
  EXPECT_EQ(heard(run_plan(plan)), "yyy");
  plan.script = {{100, Fault::partition, {{0}}}, {1100, Fault::heal}};
  EXPECT_EQ(heard(run_plan(plan)), "nny");
  plan.script = {{100, Fault::cut, {{0}, {1}}}, {1100, Fault::heal}};
  EXPECT_EQ(heard(run_plan(plan)), "yny");

  plan.script = {};
  plan.faults = {.drops = 1, .duplicates = 1};
  model::Tally tally;
  for (std::uint64_t seed = 0; seed < 20; ++seed) tally.add(run_plan(plan, seed).tally);
  EXPECT_GT(tally.faults["drop"], 0);
  EXPECT_GT(tally.faults["duplicate"], 0);
}

/// Keeps one connection to an echo server, and tells what becomes of a line on it each second.
struct Pinger final : Workload {
  struct Plan : ProgramPlan {
    Plan() {
      servers = {probe("echo")};
      client_tasks = 1;
    }
  };

  std::vector<ClientOperation> operations() override {
    return {{"ping", [this](Client& client) { return ping(client); }}};
  }

  Task<> prepare(Client& client) override { connection = co_await client.connect({0}, 7000); }
  Task<> conclude(Client& client) override {
    const std::optional<std::string> unasked = co_await timeout(1000, connection.read_some());
    Client::step().log("{}", unasked ? "it has ended" : "it is silent");
    co_await ping(client);
  }

  Task<> ping(Client& /*client*/) {
    try {
      co_await connection.write("ping\n");
      const std::string reply = co_await connection.read_until("\n");
      Client::step().equal("echo", "ping", reply);
      Client::step().log("it answers");
    } catch (const ConnectionError& error) {
      Client::step().log("{}", error.what());
    }
  }

  Connection connection;
};

TEST_F(Traced, ClientTasksSeeWhatAFaultDoesToAConnection) {
  const auto after = [](std::vector<ScriptedFault> script) {
    Pinger::Plan plan;
    plan.script = std::move(script);
    return run_plan<Programs<Pinger>>(plan, {}, /*unfold=*/true).trace;
  };
  EXPECT_THAT(after({}), AllOf(HasSubstr("it answers"), HasSubstr("connection 1 to n1:7000"),
                               HasSubstr(R"("ping\n")")));
  EXPECT_THAT(after({{10, Fault::kill, {{0}}}}), HasSubstr("it has ended"));
  EXPECT_THAT(after({{10, Fault::crash, {{0}}}}), ContainsRegex("it is silent.*reset by peer"));
  EXPECT_THAT(run_plan<Programs<Pinger>>({}).trace, Not(HasSubstr("connection 1")));
}

TEST(ProgramPlans, AreRefusedWithTheCause) {
  const codec::Scratch scratch;
  const std::string foreign = scratch / "foreign";
  std::ofstream(foreign) << "\177ELF\001\001\001" << std::string(100, '\0');
  std::filesystem::permissions(foreign, std::filesystem::perms::owner_all);
  const auto problem = [](const std::string& command) {
    return Commands::validate({.servers = {command}});
  };
  EXPECT_THAT(problem(foreign), HasSubstr("another architecture"));
  EXPECT_THAT(problem("./no-such-server --port 1"), HasSubstr("./no-such-server: No such file"));
  EXPECT_THAT(problem("no-such-server"), HasSubstr("in no folder of PATH"));
  EXPECT_THAT(problem("sh 'open"), HasSubstr("quote is not closed"));
  EXPECT_THAT(problem(" "), HasSubstr("names no program"));
  EXPECT_THAT(Commands::validate({}), HasSubstr("no command"));
  EXPECT_THAT(Commands::validate({.clients = {"sh"}, .faults = {.kills = 1}}),
              HasSubstr("only servers"));
}

}  // namespace
}  // namespace simcheck::detail::programs
