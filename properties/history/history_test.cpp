#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/history.hpp>
#include <simcheck/properties/history/search.hpp>
#include <simcheck/properties/history/workloads.hpp>

namespace simcheck::detail::history {
namespace {

using enum Linearization::Verdict;
using IntRegister = spec::Register<int>;
using Store = spec::KeyValue<int>;

/// The definition, with no cleverness: the whole object, and every order of every subset.
template <class Spec>
class BruteForce {
 public:
  /// Only what returned by `last` must be placed.
  explicit BruteForce(const History<Spec>& history, EventNumber last = never_returns - 1)
      : operations_(history.operations()), last_(last) {}

  bool finds_an_order(Order order = {}) const {
    if (!is_legal(order)) return false;
    if (is_complete(order)) return true;
    for (OperationId id = 0; id < operations_.size(); ++id) {
      order.push_back(id);
      if (finds_an_order(order)) return true;
      order.pop_back();
    }
    return false;
  }

  bool is_legal(const Order& order) const {
    std::map<int, Spec> states;
    std::vector<bool> placed(operations_.size());
    for (const OperationId id : order) {
      const Operation<Spec>& operation = operations_[id];
      if (placed[id] || operation.refused || operation.invoked > last_) return false;
      for (OperationId other = 0; other < id; ++other) {
        if (!placed[other] && operations_[other].returned < operation.invoked) return false;
      }
      placed[id] = true;
      int key = 0;
      if constexpr (std::same_as<Spec, Store>) key = operation.input.key;
      const auto output = states[key].apply(operation.input);
      if (operation.output && output != *operation.output) return false;
    }
    return true;
  }

  bool is_complete(const Order& order) const {
    const auto is_due = [this](const Operation<Spec>& each) { return each.returned <= last_; };
    return std::ranges::count_if(operations_, is_due) ==
           std::ranges::count_if(order, [&](OperationId id) { return is_due(operations_[id]); });
  }

 private:
  const std::vector<Operation<Spec>>& operations_;
  EventNumber last_;
};

/// A model's side of the property. It goes through a snapshot halfway.
template <class Spec>
struct Monitor {
  OperationId invoke(Word client, const typename Spec::Input& input) {
    if (property.history().operations().size() == 4) from_value(to_value(property), property);
    return property.invoke(step, client, input);
  }
  void done(OperationId id, const typename Spec::Output& output) {
    property.done(step, id, output);
  }
  void refused(OperationId id) { property.refused(step, id); }

  model::Tally tally;
  model::StepContext context{tally};
  Step step{context};
  Linearizable<Spec> property;
};

template <class Spec>
void expect_every_search_to_agree(const History<Spec>& history, bool linearizable) {
  std::vector<Call> calls;
  for (OperationId id = 0; id < history.operations().size(); ++id) {
    if (const auto call = call_of(history.operations()[id], id)) calls.push_back(*call);
  }
  TypedSemantics<Spec> semantics(history.initial(), history.operations());
  for (const bool looks_ahead : {false, HasLookahead<Spec>}) {
    EXPECT_EQ(find_order(calls, semantics, {{}, looks_ahead}).verdict,
              linearizable ? passed : failed);
    if (linearizable) {
      EXPECT_NE(find_order(calls, semantics, {{.steps = 200}, looks_ahead, true}).verdict, failed);
    }
  }
}

template <class Spec>
void expect_a_true_account(const History<Spec>& history, const Linearization& result) {
  const EventNumber end =
      result.culprit ? history.operations()[*result.culprit].returned : never_returns;
  const BruteForce<Spec> before(history, end - 1);
  EXPECT_TRUE(before.is_legal(result.order));
  EXPECT_TRUE(before.is_complete(result.order));
  if (result.culprit && history.operations().size() < 10) {
    EXPECT_FALSE(BruteForce<Spec>(history, end).finds_an_order());
  }
}

template <class Spec>
void cross_check() {
  constexpr std::uint64_t histories = 2000;
  std::uint64_t failures = 0;
  for (std::uint64_t seed = 0; seed < histories && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Workload workload{.refused = {1, 8}, .stale = {1, 2}};
    workload.clients = 1 + random.below(4);
    workload.operations = 4 + random.below(5);
    workload.values = random.below(2) * 3;
    workload.keys = 1 + (random.below(4) / 3);
    workload.erases = random.below(2) == 0;
    workload.unknown = {random.below(3), 6};
    workload.delimits = random.below(2) == 0;
    const History<Spec> history = generate_history<Spec>(workload, seed);
    const bool linearizable = BruteForce<Spec>(history).finds_an_order();
    failures += linearizable ? 0 : 1;

    const Linearization result = history.check();
    ASSERT_EQ(result.verdict, linearizable ? passed : failed) << text_of(history);
    if (workload.keys == 1) expect_every_search_to_agree(history, linearizable);
    if (workload.keys == 1 && history.partitions() <= 1) expect_a_true_account(history, result);

    Monitor<Spec> monitor;
    Generator<Spec>(workload, seed).run(monitor);
    EXPECT_EQ(monitor.step.failed(), !linearizable);
  }
  EXPECT_GT(failures, histories / 10);
  EXPECT_LT(failures, histories * 9 / 10);
}

TEST(BruteForce, AgreesOnRegisters) { cross_check<IntRegister>(); }
TEST(BruteForce, AgreesOnKeyValueStores) { cross_check<Store>(); }
TEST(BruteForce, AgreesOnQueues) { cross_check<spec::Queue<int>>(); }
TEST(BruteForce, AgreesOnSets) { cross_check<spec::Set<int>>(); }

/// Too long for brute force, so the plain search is the reference for the cleverer ways.
template <class Spec>
void compare_searches(bool erases) {
  for (std::uint64_t seed = 0; seed < 250 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const History<Spec> history = generate_history<Spec>({.clients = 5,
                                                          .operations = 20,
                                                          .values = seed % 4 == 0 ? 4U : 0U,
                                                          .erases = erases,
                                                          .delimits = seed % 3 != 0,
                                                          .unknown = {1, 10},
                                                          .stale = {1, 10}},
                                                         seed);
    const Linearization result = history.check();
    expect_every_search_to_agree(history, result.verdict == passed);
    if (history.partitions() == 1) expect_a_true_account(history, result);
  }
}

TEST(LongerHistories, EverySearchAgrees) {
  compare_searches<IntRegister>(true);
  compare_searches<Store>(true);
  compare_searches<spec::Queue<int>>(true);
  compare_searches<spec::Set<int>>(false);
}

template <class Spec>
void expect_decided(Workload workload) {
  constexpr HistoryBudget budget{.steps = 20'000'000, .memory = 64 << 20};
  workload.clients = 50;
  workload.operations = 2000;
  workload.unknown = {1, 100};
  const History<Spec> good = generate_history<Spec>(workload, 1);
  const Linearization result = good.check(budget);
  EXPECT_EQ(result.verdict, passed);
  if (good.partitions() == 1) expect_a_true_account(good, result);
  workload.first_stale = 1500;
  workload.stale = {1, 10};
  EXPECT_EQ(generate_history<Spec>(workload, 1).check(budget).verdict, failed);
}

TEST(FiftyClients, OnAStore) { expect_decided<Store>({.values = 0, .keys = 10}); }
TEST(FiftyClients, OnOneKey) { expect_decided<Store>({.values = 0}); }
TEST(FiftyClients, OnARegister) {
  expect_decided<IntRegister>({.values = 0, .refuses_misses = true});
}
TEST(FiftyClients, OnAQueue) { expect_decided<spec::Queue<int>>({.values = 0}); }
TEST(FiftyClients, OnASet) { expect_decided<spec::Set<int>>({.values = 0, .erases = false}); }

/// A specification as a user would write it, with no help for the search.
struct Sum {
  using Input = int;
  using Output = int;
  int apply(int amount) { return total += amount; }
  int total = 0;
  SIMCHECK_FIELDS(total)
};

TEST(UnfinishedOperations, ThirtyWritesAreDecidedQuickly) {
  History<IntRegister> history;
  for (int value = 1; value <= 30; ++value) history.invoke(value, IntRegister::write(value));
  for (const int seen : {7, 30, 1}) history.done(history.invoke(0, IntRegister::read()), seen);
  EXPECT_EQ(history.check({.steps = 100'000}).verdict, passed);
  const OperationId again = history.invoke(0, IntRegister::read());
  history.done(again, 7);
  EXPECT_EQ(history.check({.steps = 100'000}).culprit, again);
}

TEST(UnfinishedOperations, ASearchThatIsTooLargeIsInconclusive) {
  Monitor<Sum> monitor;
  for (int bit = 1; bit <= 29; ++bit) monitor.invoke(bit, 1 << bit);
  monitor.done(monitor.invoke(0, 0), 1);
  EXPECT_FALSE(monitor.step.failed());
  EXPECT_EQ(monitor.tally.gave_up["linearizability"], 1U);

  const Linearization cramped = monitor.property.history().check({.memory = 100'000});
  EXPECT_EQ(cramped.verdict, inconclusive);
  EXPECT_LT(cramped.steps, 1'000'000U);
}

TEST(Linearizable, ShowsThePrefixAndTheCulprit) {
  Monitor<Store> monitor;
  Trace trace;
  monitor.context.environment.trace = &trace;
  monitor.done(monitor.invoke("c1", Store::put(1, "a")), "");
  const OperationId append = monitor.invoke("c2", Store::append(1, "b"));
  monitor.done(monitor.invoke("c1", Store::get(1)), "ab");
  EXPECT_FALSE(monitor.step.failed());
  monitor.refused(append);
  EXPECT_EQ(monitor.context.failure.value_or(model::Failure()).message,
            "cannot place [c1 get 1 -> ab]: after the longest linearizable prefix "
            "[c1 put 1 a -> ok] it would return a");
  const std::vector<model::TraceEvent> events = trace.take_events();
  EXPECT_EQ(std::ranges::count(events, model::TraceEvent::Kind::begin, &model::TraceEvent::kind),
            3);
  EXPECT_EQ(std::ranges::count(events, model::TraceEvent::Kind::end, &model::TraceEvent::kind), 3);
  EXPECT_EQ(events.back().detail, Word("culprit"));
  EXPECT_THROW(monitor.refused(append), std::logic_error);
}

TEST(Linearization, BacksUpThroughALongPath) {
  // The slow write fits almost anywhere, and only the very end shows that no place will do.
  History<IntRegister> history;
  const OperationId early = history.invoke(0, IntRegister::write(5));
  history.done(history.invoke(1, IntRegister::write(6)));
  for (int round = 0; round < 1500; ++round) {
    history.done(history.invoke(1, IntRegister::write(round + 10)));
    history.done(history.invoke(1, IntRegister::compare_and_set(round + 10, 0)), true);
  }
  history.done(early);
  history.done(history.invoke(1, IntRegister::read()), 4);
  expect_every_search_to_agree(history, false);
  expect_a_true_account(history, history.check());
}

}  // namespace
}  // namespace simcheck::detail::history
