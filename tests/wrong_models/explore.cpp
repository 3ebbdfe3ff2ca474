#include <unistd.h>

#include <cstdio>
#include <thread>

#include <simcheck/cluster.hpp>

// Small wrong models that the model checker once passed, or could give no record of.
namespace {

using namespace simcheck;  // NOLINT(google-build-using-namespace)

/// Three steps, with many ways to go wrong. The second step must choose 7777 for most of them, so
/// that no short random walk gets there.
class Misbehaves {
 public:
  struct Plan {
    std::string how;
    SIMCHECK_FIELDS(fixed(how))
  };

  explicit Misbehaves(const Plan& plan) : how_(plan.how) {
    if (how_ == "constructor") std::abort();
  }
  Misbehaves(const Misbehaves&) = delete;
  Misbehaves& operator=(const Misbehaves&) = delete;
  ~Misbehaves() {
    if (is("destructor") && steps_ == 3) std::abort();
  }

  void actions(Actions& enabled) const {
    if (is("actions")) std::abort();
    if (how_ != "idle" && steps_ < 3) enabled.add("go");
  }

  void apply(const Action& /*action*/, Step& step) {
    if (++steps_ != 2) return;
    if (how_ == "print") std::puts("a log line");
    if (how_ == "threads") std::thread([] {}).join();
    armed_ = step.integer("number", 0, 9999) == 7777;
    if (is("exit")) std::exit(0);
    if (is("quick-exit")) std::_Exit(0);
    if (is("memory")) throw std::bad_alloc();
    if (is("chdir")) step.always("moved", chdir("..") != 0);
    while (is("hang")) pause();
  }

  void check(Check& check) const {
    if (is("check")) std::abort();
    check.always("counts", steps_ <= 3);
  }

  void finish(Check& /*check*/) const {
    if (is("finish")) std::exit(0);
  }

  SIMCHECK_FIELDS(steps_, armed_)

 private:
  [[nodiscard]] bool is(const char* how) const { return armed_ && how_ == how; }

  std::string how_;
  int steps_ = 0;
  bool armed_ = false;
};
SIMCHECK_MODEL(Misbehaves, "misbehaves");

/// State that no field list holds, and that only an unusual answer changes.
struct Unlisted {
  enum class By : std::uint8_t { integer, fault, fault_action, rare_flip, start, pointer };
  struct Plan {
    By by = By::integer;
    SIMCHECK_FIELDS(fixed(by))
  };

  explicit Unlisted(const Plan& plan) : by(plan.by) {}

  void start(Step& step) {
    if (by == By::start) hidden = step.integer("size", 0, 9) == 4 ? 2 : 0;
  }

  void actions(Actions& enabled) const {
    if (round < 2) enabled.add(round == 0 ? Word("write") : "read");
    if (round == 1 && by == By::fault_action) enabled.add_fault("glitch");
  }

  void apply(const Action& action, Step& step) {
    if (action.is("glitch") || (by == By::fault && step.fault("loss"))) {
      ++hidden;
    } else if (round++ > 0) {
      *original = 1;
      step.always("unharmed", hidden < 2 && *copy == 0);
    } else if (by == By::integer) {
      hidden = step.integer("size", 0, 299) == 123 ? 2 : 0;
    } else if (by == By::rare_flip) {
      hidden = step.flip("rare", {1, 1'000'000}) ? 2 : 0;
    } else if (by == By::pointer && step.flip("shallow")) {
      copy = original;
    }
  }

  By by;
  int round = 0;
  int hidden = 0;
  std::shared_ptr<int> original = std::make_shared<int>();
  std::shared_ptr<int> copy = std::make_shared<int>();
  SIMCHECK_FIELDS(round, original, copy)
};
SIMCHECK_MODEL(Unlisted, "unlisted");

/// A counter that must reach its goal, and a plain model with a clock of its own.
struct Counter {
  enum class Kind : std::uint8_t { ring, coin, fair_coin, useless_fair_coin, endless, clock };
  struct Plan {
    Kind kind = Kind::ring;
    int size = 3;
    int bound = 1'000'000;
    SIMCHECK_FIELDS(fixed(kind), fixed(size), fixed(bound))
  };

  explicit Counter(const Plan& given) : plan(given) {}

  void actions(Actions& enabled) const {
    if (count != plan.size) enabled.add("next");
  }

  void apply(const Action& /*action*/, Step& step) {
    if (plan.kind == Kind::ring) count = (count + 1) % plan.size;
    if (plan.kind == Kind::coin) count += step.flip("moves") ? 1 : 0;
    if (plan.kind == Kind::fair_coin) count += step.fair_flip("moves") ? 1 : 0;
    if (plan.kind == Kind::useless_fair_coin) count = step.fair_flip("moves") ? 1 : 0;
    if (plan.kind == Kind::endless) count += 2;
    if (plan.kind == Kind::clock) time = time + 1;
  }

  void check(Check& check) const {
    check.always("small", count < 100'000 && time.ticks < 700);
    if (plan.kind < Kind::endless) check.eventually("arrives", count == plan.size);
  }

  [[nodiscard]] bool within_search_bounds() const { return count < plan.bound; }
  [[nodiscard]] Instant now() const { return time; }
  [[nodiscard]] static Timing timing() { return Timing::bounded; }

  Plan plan;
  int count = 0;
  Instant time;
  SIMCHECK_FIELDS(count, time)
};
SIMCHECK_MODEL(Counter, "counter");

/// A cluster whose faults lie in the time, in the start, or in a goal that is never stated.
struct Ticker {
  enum class Flaw : std::uint8_t {
    none,
    node_reads_clock,
    check_reads_clock,
    clashing_ids,
    unstated_goal,
    endless
  };
  struct Plan : ClusterPlan {
    Plan() : ClusterPlan{.nodes = 2, .timing = Timing::bounded, .horizon = 6000} {}
    Flaw flaw = Flaw::none;
    SIMCHECK_FIELDS(fixed(timing), fixed(horizon), fixed(flaw))
  };
  struct Message {};

  struct Node {
    void on_start(Context<Ticker>& context) {
      const bool draws = context.system().flaw == Flaw::clashing_ids;
      id = draws ? context.step().integer("id", 0, 3) : context.self().index;
      if (context.self().index == 0) context.set_timer("tick", 10);
    }
    void on_timer(Context<Ticker>& context, Word /*name*/) {
      const bool reads = context.system().flaw == Flaw::node_reads_clock;
      context.step().always("stamp-fits", !reads || context.now().ticks < 5000);
      context.set_timer("tick", 10);
      if (context.system().flaw == Flaw::endless) id -= 1;
    }

    std::int64_t id = 0;
    SIMCHECK_FIELDS(id)
  };

  explicit Ticker(const Plan& plan) : flaw(plan.flaw) {}

  void declare(Check& check) const {
    if (flaw == Flaw::unstated_goal) check.declare(PropertyKind::eventually, "settles");
  }

  void check(const Cluster<Ticker>& cluster, Check& check) const {
    check.always("ids-differ", cluster.node(NodeId{0})->id != cluster.node(NodeId{1})->id);
    check.always("in-time", flaw != Flaw::check_reads_clock || cluster.now().ticks < 5000);
  }

  [[nodiscard]] static bool within_search_bounds(const Cluster<Ticker>& cluster) {
    return cluster.node(NodeId{0})->id > -5;
  }

  Flaw flaw;
  SIMCHECK_FIELDS(flaw)
};
SIMCHECK_MODEL(Cluster<Ticker>, "ticker");

}  // namespace
