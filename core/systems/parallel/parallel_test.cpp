#include <gtest/gtest.h>

#include <functional>
#include <limits>
#include <set>
#include <thread>

#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/audit.hpp>
#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/core/systems/parallel/engine.hpp>
#include <simcheck/core/systems/parallel/process.hpp>
#include <simcheck/core/systems/parallel/shared.hpp>
#include <simcheck/core/systems/parallel/universe_model.hpp>

namespace simcheck::detail::parallel {
namespace {

/// One type of universe serves every test, since each type compiles the engines anew. By default
/// it is a turmoil of ties, births, retirements and large states.
struct Sandbox {
  struct Plan {
    std::uint64_t seed = 0;
    Ticks horizon = 0;
    SIMCHECK_FIELDS(seed, horizon)
  };

  struct Actor {
    std::uint64_t hash = 0;
    SharedVector<std::uint64_t> cells{20};
    Process<std::uint64_t> process;
    SIMCHECK_FIELDS(hash, cells, process)
  };

  using Signal = std::uint64_t;

  static constexpr unsigned founders = 7;

  [[nodiscard]] Instant horizon() const { return {plan.horizon}; }

  void start(Genesis<Sandbox>& genesis) const {
    for (unsigned i = 0; i < founders; ++i) genesis.create({});
    if (on_start) return on_start(genesis);
    for (unsigned i = 0; i < 2 * founders; ++i) genesis.send(ActorId(i / 2), 1, plan.seed + i);
  }

  void receive(Event<Sandbox>& event) const {
    if (on_event) return on_event(event);
    Random random(event.state().hash + event.signal() + event.now().ticks);
    if (random.below(4) != 0) event.change().hash = random.next();
    if (random.below(4) == 0) event.change().cells.change(event.signal() % 20) += random.next();
    if (random.below(3) == 0) event.output("hash", event.state().hash);
    if (random.below(5) == 0) event.count("fifths");
    if (event.is_wakeup()) return;

    ActorId next(random.below(founders));
    if (event.self().is_descendant()) {
      event.retire();
    } else if (random.below(8) == 0) {
      next = event.create(event.state());
      event.wake(next, random.between(1, 6));  // It may have retired by then.
    }
    const Ticks delay = random.between(1, 4);
    event.send(next, delay, random.next());
  }

  Plan plan;
  std::function<void(Genesis<Sandbox>&)> on_start;
  std::function<void(Event<Sandbox>&)> on_event;
};

using Lines = std::vector<std::string>;

struct Observed {
  UniverseOutcome<Sandbox> outcome;
  Lines outputs;
};

Observed observe(const Sandbox& universe, unsigned threads, std::size_t optimism = 64) {
  Observed observed;
  const auto listen = [&observed](const Output& output) {
    observed.outputs.push_back(fmt::format("{} {} {} {}", output.time.ticks, show(output.actor),
                                           output.label.text(), text::to_text(output.value)));
  };
  observed.outcome = run_universe(universe, {threads, optimism, true, listen});
  return observed;
}

std::uint64_t fingerprint_of(const StateHistory<Sandbox::Actor>& history) {
  fields::Hasher hasher;
  for (const ActorId actor : history.actors()) {
    for (const auto& version : history.versions(actor)) {
      identify(hasher, std::tie(actor, version.since, version.state));
    }
  }
  return hasher.result();
}

/// What the sequential engine gives, having checked that threads give the same.
Observed on_every_engine(const Sandbox& universe, std::size_t optimism = 64) {
  Observed expected = observe(universe, 0);
  for (const unsigned threads : {1, 2, 3, 9}) {
    SCOPED_TRACE(fmt::format("{} threads", threads));
    const auto [outcome, outputs] = observe(universe, threads, optimism);
    EXPECT_EQ(outcome.events, expected.outcome.events);
    EXPECT_EQ(outcome.digest, expected.outcome.digest);
    EXPECT_EQ(show(outcome.failure), show(expected.outcome.failure));
    EXPECT_EQ(fields::fingerprint(outcome.actors), fields::fingerprint(expected.outcome.actors));
    EXPECT_EQ(fingerprint_of(outcome.history), fingerprint_of(expected.outcome.history));
    EXPECT_TRUE(outcome.counters == expected.outcome.counters);
    EXPECT_TRUE(outputs == expected.outputs);
    EXPECT_LE(outcome.speculation.most_uncommitted, optimism);
  }
  return expected;
}

const model::ModelType& sandbox_model() { return model::model_type<UniverseModel<Sandbox>>(); }

run::Setup setup_of(Sandbox::Plan plan) { return {"sandbox", "", simcheck::to_value(plan)}; }

TEST(Universe, ThreadsAndTheKernelGiveTheSequentialResult) {
  std::uint64_t seed = 0;
  for (const std::size_t optimism : {2, 16, 2048}) {
    const Sandbox::Plan plan{seed += 100, optimism > 2 ? 200 : 20};
    const Observed expected = on_every_engine({plan}, optimism);
    EXPECT_GT(expected.outcome.events, 4 * plan.horizon);
    EXPECT_GT(expected.outcome.history.actors().size(), Sandbox::founders);

    const run::Outcome model = run::run_calmly(sandbox_model(), setup_of(plan));
    EXPECT_TRUE(model.ended);
    EXPECT_EQ(model.events, expected.outcome.events);
    EXPECT_EQ(model.record.digest, expected.outcome.digest);
  }
}

TEST(Universe, SurvivesASnapshotAtEveryEvent) {
  const auto execute = [](run::RunOptions options) {
    return run::run_calmly(sandbox_model(), setup_of({5, 15}), std::move(options));
  };
  const run::Audit result = run::audit(sandbox_model(), execute, {}, 1U << 30);
  EXPECT_EQ(show(result.outcome.record.failure), "nil");
  EXPECT_GT(result.outcome.events, 50U);
}

TEST(Universe, RefusesAnImpossibleSnapshot) {
  for (const char* text : {
           "{letters=[{receiver=a0}]}",
           "{founders=[{state={}}] letters=[{receiver=nil}]}",
           "{founders=[{state={}}] letters=[{receiver=a0 purpose=cancel}]}",
           "{founders=[{state={}}] letters=[{receiver=a0 purpose=create newborn={}}]}",
           "{letters=[{receiver=a4611686018427387999 purpose=create}]}",
           "{now=3 founders=[{state={}}] letters=[{receiver=a0 stamp={time=2}}]}",
           "{descendants=[[a1 {}]]}",
           "{descendants=[[b1 {}]]}",
       }) {
    const auto instance = sandbox_model().create(setup_of({0, 10}).plan, 0);
    EXPECT_THROW(instance->load(text::parse_value(text)), InputError) << text;
  }
}

TEST(Universe, TiesGoBySenderAndThenInTheOrderSent) {
  const auto start = [](Genesis<Sandbox>& genesis) {
    genesis.wake(ActorId(6), 1);
    genesis.wake(ActorId(2), 4);
  };
  const auto receive = [](Event<Sandbox>& event) {
    if (!event.is_wakeup()) return event.output("got", std::pair(event.sender(), event.signal()));
    for (const int signal : {9, 8}) event.send(ActorId(0), 5 - event.now().ticks, signal);
    event.send(ActorId(0), 6 - event.now().ticks);  // After the horizon.
  };
  EXPECT_EQ(on_every_engine({{0, 5}, start, receive}).outputs,
            (Lines{"5 a0 got [a2 9]", "5 a0 got [a2 8]", "5 a0 got [a6 9]", "5 a0 got [a6 8]"}));
}

TEST(Universe, ABadSignalIsAnErrorThatNamesItsSender) {
  struct Case {
    ActorId receiver;
    Ticks delay;
    std::string message;
  };
  constexpr Ticks longest = std::numeric_limits<Ticks>::max();
  for (const Case& bad : {
           Case{ActorId(1), 0, "a1 with a delay of 0: a delay must be positive"},
           Case{ActorId(1), -2, "a1 with a delay of -2: a delay must be positive"},
           Case{ActorId(7), 1, "a7, which is unknown: the universe has 7 founders"},
           Case{ActorId(-1), 1, "no actor, which is unknown: the universe has 7 founders"},
           Case{ActorId(1), longest,
                "a1 with a delay of 9223372036854775807, which is past the end of time"},
       }) {
    const auto send = [&bad](auto& sender) { sender.send(bad.receiver, bad.delay); };
    const auto wake = [](Genesis<Sandbox>& genesis) { genesis.wake(ActorId(5), 3); };
    EXPECT_EQ(on_every_engine({{0, 10}, wake, send}).outcome.failure.value().message,
              "a5, at time 3, sent a signal to " + bad.message);
    EXPECT_EQ(on_every_engine({{0, 10}, send}).outcome.failure.value().message,
              "the start sent a signal to " + bad.message);
  }
}

TEST(Universe, AFailureCountsOnlyOnceItCommits) {
  // a0 holds back its signal until a6, on the other thread, has failed for want of it.
  std::atomic<bool> has_thrown = false;
  const auto start = [](Genesis<Sandbox>& genesis) {
    genesis.wake(ActorId(0), 1);
    genesis.wake(ActorId(6), 5);
  };
  const auto receive = [&has_thrown](Event<Sandbox>& event) {
    if (event.self() == ActorId(0)) {
      while (!has_thrown) std::this_thread::yield();
      event.send(ActorId(6), 1, 42);
    } else if (!event.is_wakeup()) {
      event.change().hash = event.signal();
    } else if (event.output("hash", event.state().hash); event.state().hash == 0) {
      has_thrown = true;
      throw std::runtime_error("too early");
    }
  };
  const auto [outcome, outputs] = observe({{0, 10}, start, receive}, 2);
  EXPECT_FALSE(outcome.failure);
  EXPECT_EQ(outputs, Lines{"5 a6 hash 42"});
  EXPECT_EQ(outcome.speculation.rollbacks, 1U);
}

TEST(Universe, TheEarliestFailureEndsTheRun) {
  const Sandbox turmoil{{1, 100}};
  const auto receive = [&turmoil](Event<Sandbox>& event) {
    turmoil.receive(event);
    event.always("early", event.now().ticks < 40, "at {}", event.now().ticks);
  };
  const Observed observed = on_every_engine({turmoil.plan, {}, receive});
  EXPECT_EQ(observed.outcome.failure.value().message, "at 40");
  EXPECT_EQ(observed.outcome.events, run_universe(Sandbox{{1, 39}}).events + 1);
}

TEST(Universe, AListenerThatThrowsStopsEveryThread) {
  const auto listen = [](const Output& /*output*/) { throw std::domain_error("enough"); };
  EXPECT_THROW(run_universe(Sandbox{{1, 1'000'000'000}}, {.threads = 3, .on_output = listen}),
               std::domain_error);
  EXPECT_THROW(run_universe(Sandbox{}, {.threads = 257}), base::UsageError);
}

TEST(Universe, TheHistoryHoldsChangesAlone) {
  ActorId child = ActorId(0).child(3);
  const auto start = [](Genesis<Sandbox>& genesis) {
    for (const Ticks time : {2, 4, 6}) genesis.wake(ActorId(0), time);
  };
  const auto receive = [](Event<Sandbox>& event) {
    if (event.self() != ActorId(0)) return event.retire();
    if (event.now().ticks != 4) return;
    event.change().cells.change(19) = 7;
    event.wake(event.create(event.state()), 3);
  };
  const auto history = on_every_engine({{0, 10}, start, receive}).outcome.history;
  EXPECT_EQ(history.versions(ActorId(0)).size(), 2U);
  EXPECT_EQ(history.at(ActorId(0), {3})->cells[19], 0U);
  EXPECT_EQ(history.at(ActorId(0), {4})->cells[19], 7U);
  EXPECT_EQ(history.at(child, {4}), nullptr);
  EXPECT_EQ(&history.at(child, {6})->cells[19], &history.at(ActorId(0), {10})->cells[19]);
  EXPECT_EQ(history.at(child, {7}), nullptr);
  EXPECT_EQ(history.at(ActorId(99), {7}), nullptr);
}

TEST(Process, WaitsForDelaysAndSignals) {
  const auto start = [](Genesis<Sandbox>& genesis) {
    genesis.wake(ActorId(0), 1);
    for (const Ticks time : {3, 4, 8, 31}) genesis.send(ActorId(0), time, time);
  };
  const auto receive = [](Event<Sandbox>& event) {
    const auto rest = [](const std::uint64_t* /*none*/) { return Wait::delay(5); };
    const auto listen = [](const std::uint64_t* /*none*/) { return Wait::signal(10); };
    const auto answer = [&event](const std::uint64_t* signal) {
      event.output("heard", signal != nullptr ? *signal : 0);
      return signal != nullptr ? Wait::none().then(1) : Wait::none();
    };
    event.change().process.run(event, rest, listen, answer);
  };
  // The alarms that signals forestalled ring at 16 and 33, and end no wait.
  EXPECT_EQ(on_every_engine({{0, 45}, start, receive}).outputs,
            (Lines{"6 a0 heard 3", "6 a0 heard 4", "8 a0 heard 8", "18 a0 heard 0",
                   "31 a0 heard 31", "41 a0 heard 0"}));
}

TEST(SharedVector, EveryVersionStaysLikeAPlainVector) {
  Random random(1);
  SharedVector<int> shared(3);
  std::vector<int> plain(3);
  std::vector<std::pair<SharedVector<int>, std::vector<int>>> versions;
  for (int i = 1; i <= 3000; ++i) {
    const std::size_t index = random.below(plain.size());
    if (i % 3 == 0) {
      shared.push_back(i);
      plain.push_back(i);
    } else if (i % 10 == 0) {
      shared.pop_back();
      plain.pop_back();
    } else {
      shared.change(index) = plain[index] = i;
    }
    if (i % 50 == 0) versions.emplace_back(shared, plain);
  }
  for (const auto& [version, expected] : versions) {
    EXPECT_TRUE(std::ranges::equal(version, expected));
  }
  EXPECT_THROW(shared.change(plain.size()), std::out_of_range);
  EXPECT_THROW(SharedVector<int>().pop_back(), std::out_of_range);
}

TEST(SharedVector, AChangeCopiesOnlyThePathToIt) {
  constexpr std::size_t size = std::size_t{1} << 40;
  SharedVector<int> first(size);
  first.change(0) = 1;
  first.change(size - 1) = 2;
  SharedVector<int> second = first;
  second.change(size - 1) = 3;
  EXPECT_EQ(&first[0], &second[0]);
  EXPECT_EQ(first[size - 1], 2);
  EXPECT_EQ(second[size / 2], 0);
}

TEST(Shared, IsCopiedOnlyWhenAnotherOwnerWouldSeeTheChange) {
  Shared<std::string> first("one");
  const std::string* place = &*first;
  first.change() += "!";
  Shared<std::string> second = first;
  EXPECT_EQ(&*second, place);
  simcheck::from_value(Value::atom("two"), second);
  EXPECT_EQ(show(std::pair(first, second)), "[one! two]");
  EXPECT_EQ(fields::fingerprint(Shared<std::string>()), fields::fingerprint(std::string()));
}

TEST(TimingWheel, GivesWhatASortedSetGives) {
  for (const int widest : {2, 12, 30, 62}) {
    Random random(widest);
    std::deque<MessageHeader> headers;
    std::set<Stamp> expected;
    TimingWheel wheel;
    const auto push = [&](Instant time) {
      const Stamp stamp{time, ActorId(random.below(3)), headers.size()};
      wheel.push(&headers.emplace_back(MessageHeader{stamp}));
      expected.insert(stamp);
    };
    push({Instant::never().ticks - 1});
    Instant now;
    for (int i = 0; i < 6000 || !expected.empty(); ++i) {
      const bool growing = i < 3000 ? random.below(4) != 0 : i < 6000 && random.below(2) == 0;
      if (growing || expected.empty()) {
        const Instant from = random.below(50) == 0 ? Instant() : now;  // Some messages are late.
        push(from + static_cast<Ticks>(random.next() >> (63 - random.below(widest))));
      } else {
        ASSERT_TRUE(wheel.pop()->stamp == *expected.begin()) << widest << " bits, step " << i;
        now = expected.extract(expected.begin()).value().time;
      }
      if (i % 500 == 0) {
        ASSERT_EQ(wheel.all().size(), expected.size());
        wheel.verify();
      }
    }
    EXPECT_TRUE(wheel.empty());
  }
}

TEST(Partition, GivesEachWorkerAnEvenRunOfFounders) {
  for (const std::uint64_t founders : {0, 1, 2, 7, 1024, 100'000'000}) {
    for (const unsigned workers : {1, 2, 3, 256}) {
      const optimistic::Partition partition(founders, workers);
      EXPECT_EQ(partition.first_founder(0), 0U);
      EXPECT_EQ(partition.first_founder(workers), founders);
      for (unsigned worker = 0; worker < workers; ++worker) {
        const std::uint64_t first = partition.first_founder(worker);
        const std::uint64_t end = partition.first_founder(worker + 1);
        EXPECT_LE(end - first, (founders / workers * 1001 / 1000) + 2);
        if (first == end) continue;
        EXPECT_EQ(partition.owner(ActorId(first)), worker);
        EXPECT_EQ(partition.owner(ActorId(end - 1)), worker);
      }
    }
  }
}

}  // namespace
}  // namespace simcheck::detail::parallel
