// The public names of simcheck.hpp, gtest.hpp, rapidcheck.hpp, adapters.hpp and queue.hpp in 1.0.

#include <chrono>
#include <random>

#include <simcheck/adapters.hpp>
#include <simcheck/gtest.hpp>
#include <simcheck/queue.hpp>
#include <simcheck/rapidcheck.hpp>

namespace v1_models {

using namespace simcheck;

/// Every optional member of a model, and every call of Step.
struct Lamps {
  enum class Bug : std::uint8_t { none, stays_dark };
  struct Plan {
    std::uint32_t lamps = 2;
    int flickers = 1;
    Ticks warm_up = 3;
    SIMCHECK_FIELDS(range(lamps, 1, 3), shrinkable(flickers, 0), fixed(warm_up))
  };

  Lamps(const Plan& given, Bug planted) : plan(&given), bug(planted), switched(given.lamps) {}

  const Plan* plan;
  Bug bug;
  NodeSet lit;
  std::vector<int> switched;
  std::vector<Word> verbs;
  int flickers = 0;
  Instant time;
  std::uint32_t cause = 0;
  SIMCHECK_FIELDS(lit, per_node(switched), multiset(verbs), flickers, time, bookkeeping(cause))

  static std::string validate(const Plan& given) { return given.lamps == 0 ? "no lamps" : ""; }
  static void drop_script(Plan& /*given*/) {}
  void loaded() {}
  void start(Step& step) const {
    step.declare(PropertyKind::sometimes, "all-lit");
    step.declare_fault("flicker");
  }

  void actions(Actions& enabled) const {
    for (NodeId lamp; lamp.index < plan->lamps; ++lamp.index) {
      if (lit.contains(lamp) && flickers < plan->flickers) enabled.add_fault("flicker", lamp);
      if (lit.contains(lamp)) continue;
      Action& action = enabled.add("light", lamp);
      action.actor = lamp;
      action.handle = lamp.index;
      action.cause = cause;
    }
  }
  void catalogue(Catalogue& all) const {
    for (NodeId lamp; lamp.index < plan->lamps; ++lamp.index) {
      Footprint& footprint = all.add("light", lamp);
      footprint.reads(lamp).writes("all");
    }
    all.check().reads("all");
  }
  [[nodiscard]] std::optional<Action> calm() const {
    Actions enabled;
    actions(enabled);
    const auto found = std::ranges::find(enabled, false, &Action::fault);
    return found != enabled.end() ? std::optional(*found) : std::nullopt;
  }
  std::optional<Action> draw(Scheduler& scheduler) const {
    Actions enabled;
    actions(enabled);
    const bool eager = scheduler.setting("eager", 0, 1) == 1;
    if (enabled.empty() || (!eager && !scheduler.random().flip(scheduler.rate("flicker")))) {
      return calm();
    }
    return enabled[scheduler.random().below(enabled.size())];
  }

  void apply(const Action& action, Step& step) {
    EXPECT_EQ(step.number(), Step::current().number());
    const NodeId lamp = action[0].node();
    time = step.when(time, Instant::never(), time + step.delay("warm-up", 0, plan->warm_up));
    cause = step.number();
    verbs.push_back(action.verb);
    if (action.is("flicker")) {
      lit.erase(lamp);
      ++flickers;
    } else if (bug == Bug::none) {
      lit.insert(lamp);
      ++switched[action.handle];
    }
    step.output("colour", step.one_of("colour", 3));
    step.quiet_output("watts", step.integer("watts", 1, 9));
    if (step.flip("hum", Ratio{1, 4}) || step.fault("spark")) step.count("noises");
    step.log("{} is done", action.text());
    step.reads(lamp.index);
    step.writes(lamp.index);
    if (Trace* trace = step.trace()) tell(*trace, lamp, step.number());
  }
  static void tell(Trace& trace, NodeId lamp, std::uint64_t id) {
    trace.log("click");
    trace.mark(lamp, "timer", "warm");
    trace.begin(id, lamp, "glow");
    trace.end(id);
    trace.send(2 * id, lamp, "wall", "light");
    trace.receive(2 * id);
    trace.send((2 * id) + 1, lamp, "wall", "heat");
    trace.lose((2 * id) + 1, "too far");
  }

  void check(Check& check) const {
    check.always("few-flickers", flickers <= plan->flickers, "{} flickers", flickers);
    check.sometimes("all-lit", done());
    check.eventually("some-lit", !lit.empty());
    if (lit.size() > plan->lamps) check.fail("few-lamps", "too many");
    if (verbs.size() > max_steps()) check.give_up("few-steps");
  }
  void finish(Check& check) const { check.equal("all-end-lit", plan->lamps, lit.size()); }
  [[nodiscard]] bool done() const { return lit.size() == plan->lamps; }
  [[nodiscard]] Instant now() const { return time; }
  [[nodiscard]] static Timing timing() { return Timing::asynchronous; }
  [[nodiscard]] static std::uint64_t max_steps() { return 20; }
  [[nodiscard]] NodeSet observe() const { return lit; }
  [[nodiscard]] std::uint64_t abstract_state() const { return lit.size(); }
};
SIMCHECK_TEST(Lamps, "v1-lamps").summary("Lamps that flicker");

/// A model with its own format and its own generator.
struct Countdown {
  struct Plan {
    int from = 3;
    SIMCHECK_FIELDS(from)
  };
  explicit Countdown(const Plan& plan) : left(plan.from) {}
  int left;

  void actions(Actions& enabled) const {
    if (left > 0) enabled.add("tick", left);
  }
  void apply(const Action& action, Step& step) {
    step.equal("in-order", left--, action[0].number());
  }
  [[nodiscard]] std::string save() const { return std::to_string(left); }
  void load(const std::string& text) { left = std::stoi(text); }
};
PlanSource countdowns() {
  return generated_by(rc::gen::construct<Countdown::Plan>(rc::gen::inRange(1, 5)));
}
SIMCHECK_TEST(Countdown, "v1-countdown").plans(countdowns()).thorough();

/// Its record in v1_corpus has choices, a loop and a `known` line.
struct Idler {
  bool started = false;
  bool gone = false;
  SIMCHECK_FIELDS(started, gone)

  void actions(Actions& enabled) const {
    if (!gone) enabled.add("idle");
    if (!gone && !started) enabled.add("leave");
  }
  void apply(const Action& action, Step& step) {
    gone = action.is("leave");
    if (gone) return;
    const std::size_t before = step.one_of("mood", 3);
    const std::size_t after = step.one_of("mood", 3);
    started = started || (before == 2 && after == 1);
    if (started) step.eventually("works", false);
  }
};
SIMCHECK_TEST(Idler, "v1-idler");

struct Callbacks : Executor {
  Callbacks() : Executor(Order::fifo) {}

  void start(Step& /*step*/) {
    post([this] { wait(); }, "wait");
    EXPECT_TRUE(cancel(post([] { Step::current().fail("cancelled", "it ran"); })));
  }
  void wait() {
    RandomBits bits;
    const Clock::time_point due =
        Clock::now() + std::chrono::milliseconds(std::uniform_int_distribution(1, 9)(bits));
    post_at(due, [due] { Step::current().always("on-time", Clock::now() >= due); }, "alarm");
  }
};
SIMCHECK_TEST(Callbacks, "v1-callbacks");

struct Stack : Stateful {
  int depth = 0;
  Stack() {
    command("push", [this](Step& /*step*/) { ++depth; });
    command("pop", [this](Step& step) { step.always("not-empty", depth-- > 0); }).when([this] {
      return depth > 0;
    });
  }
};
SIMCHECK_TEST(Stack, "v1-stack");
SIMCHECK_MODEL(Stack, "v1-stack-without-tests");

TEST(Version1, Values) {
  Countdown::Plan plan;
  Value value = Value::object();
  value.add("from", Value::atom("7"));
  from_value(value, plan);
  EXPECT_EQ(show(plan), "{from=7}");
  EXPECT_EQ(to_value(plan).find("from")->text, "7");
  EXPECT_EQ(Word("client", 2), Word::intern("client2"));
  EXPECT_EQ(Word(NodeId{0}).text(), "n1");
  EXPECT_EQ((Instant{2} + 3) - Instant{1}, Ticks{4});
  // The first output of the reference SplitMix64 for the seed 0.
  EXPECT_EQ(Random(0).next(), 0xe220a8397b1dcdafU);
  EXPECT_EQ(Random(0).between(4, 4), 4);
}

TEST(Version1, JobQueue) {
  JobQueue queue(JobQueue::Config{.seed = 1, .min_service = 2, .max_service = 2});
  queue.schedule(0, 10);
  const JobQueue::Snapshot saved = queue.snapshot();
  EXPECT_THROW(queue.schedule(0, 10), InputError);
  for (int round = 0; round < 2; ++round) {
    const std::optional<JobQueue::Transition> arrival = queue.step();
    EXPECT_TRUE(arrival.value().started);
    EXPECT_EQ(queue.step().value().event.tick, 2U);
    EXPECT_FALSE(queue.step());
    queue.restore(saved);
  }
}

}  // namespace v1_models
