// Runs without chance, whose every departure was worked out by hand or with exact fractions.

#include <simcheck/core/systems/queueing/test_networks.hpp>

namespace simcheck::queueing::detail::test {
namespace {

using namespace engine;

using H = Happening;

TEST(WorkedTraces, EveryDisciplineOnOneSequenceOfArrivals) {
  using enum Scheduling;
  const std::vector<std::pair<std::vector<Scheduling>, Times>> cases = {
      {{fcfs, setf}, {5, 9, 12, 17, 19, 24, 27}},
      {{lcfs}, {5, 9, 27, 24, 19, 14, 17}},
      {{hol}, {5, 9, 12, 20, 22, 27, 15}},
      {{lcfsprio}, {5, 9, 12, 27, 22, 20, 15}},
      {{sjf, sept}, {5, 9, 14, 22, 11, 27, 17}},
      {{ljf, lept}, {5, 9, 22, 14, 27, 19, 25}},
      {{edd}, {5, 9, 12, 22, 17, 27, 15}},
      {{edf}, {15, 73.0 / 8, 33.0 / 4, 22, 17, 27, 51.0 / 4}},
      {{fcfsprprio, fcfspr}, {15, 49.0 / 8, 73.0 / 8, 20, 22, 27, 51.0 / 4}},
      {{fcfspiprio, fcfspi},
       {71.0 / 4, 49.0 / 8, 73.0 / 8, 91.0 / 4, 99.0 / 4, 119.0 / 4, 51.0 / 4}},
      {{lcfspr}, {27, 193.0 / 8, 93.0 / 4, 171.0 / 8, 17.0 / 2, 133.0 / 8, 51.0 / 4}},
      {{lcfspi}, {139.0 / 4, 119.0 / 4, 103.0 / 4, 91.0 / 4, 17.0 / 2, 71.0 / 4, 51.0 / 4}},
      {{lcfsprprio}, {27, 73.0 / 8, 33.0 / 4, 193.0 / 8, 153.0 / 8, 137.0 / 8, 51.0 / 4}},
      {{lcfspiprio}, {135.0 / 4, 67.0 / 4, 33.0 / 4, 115.0 / 4, 95.0 / 4, 87.0 / 4, 51.0 / 4}},
      {{srpt}, {5, 17, 33.0 / 4, 22, 41.0 / 4, 27, 53.0 / 4}},
      {{srptprio}, {17, 49.0 / 8, 73.0 / 8, 22, 113.0 / 8, 27, 51.0 / 4}},
      {{psjf}, {17, 113.0 / 8, 41.0 / 4, 22, 17.0 / 2, 27, 53.0 / 4}},
      {{fsp}, {5, 11, 14, 22, 17.0 / 2, 27, 17}},
      {{ps}, {1889.0 / 160, 741.0 / 40, 831.0 / 40, 4247.0 / 160, 2939.0 / 160, 27, 3813.0 / 160}},
      {{dps},
       {4961.0 / 320, 6727.0 / 320, 5381.0 / 320, 8547.0 / 320, 2455.0 / 192, 27, 203.0 / 10}},
      {{gps}, {8465.0 / 448, 17, 113.0 / 7, 12021.0 / 448, 67.0 / 6, 27, 299.0 / 16}},
      {{psprio}, {91.0 / 4, 7, 73.0 / 8, 27, 161.0 / 8, 27, 51.0 / 4}},
      {{dpsprio}, {91.0 / 4, 63.0 / 8, 73.0 / 8, 27, 129.0 / 8, 27, 51.0 / 4}},
      {{gpsprio}, {91.0 / 4, 63.0 / 8, 73.0 / 8, 27, 355.0 / 24, 27, 51.0 / 4}},
      {{lps}, {63.0 / 8, 81.0 / 8, 111.0 / 8, 161.0 / 8, 143.0 / 8, 27, 209.0 / 8}},
      {{fb}, {27, 24, 20, 27, 61.0 / 4, 27, 20}},
      {{lrpt}, {27, 27, 27, 27, 27, 27, 27}},
  };
  for (const auto& [disciplines, expected] : cases) {
    for (const Scheduling scheduling : disciplines) {
      OneStation net(scheduling);
      net.station().limit = 2;
      const auto add = [&net](const Times& arrivals, double size, int priority, double weight,
                              double deadline) {
        const std::size_t r = net.add(at_times(arrivals), det(size), priority);
        net.visit(r).weight = weight;
        net.classes[r].deadline = deadline;
      };
      add({0, 6.375, 8.625}, 5, 1, 1, 17);
      add({6.5}, 2, 1, 3, 14);
      add({5.25, 9.75}, 3, 0, 2, 6);
      add({2.125}, 4, 0, 1, 11);
      const Times actual = Diary(net).departures();
      ASSERT_EQ(actual.size(), expected.size()) << name_of(scheduling);
      // Whole servers give binary fractions, which are exact; shares such as 1/3 are rounded.
      const double rounding = shares(scheduling) ? 1e-13 : 0;
      for (std::size_t job = 0; job < actual.size(); ++job) {
        EXPECT_NEAR(actual[job], expected[job], rounding)
            << name_of(scheduling) << ", job " << job + 1;
      }
    }
  }
}

TEST(WorkedTraces, FairSojournIsNeitherShortestRemainderNorSharing) {
  const auto departures = [](Scheduling scheduling) {
    return Diary(OneStation(at_times({0, 1, 5}), law::trace({4, 4, 2.5}), scheduling)).departures();
  };
  expect_times(departures(Scheduling::fsp), {4, 8, 10.5});
  expect_times(departures(Scheduling::srpt), {4, 10.5, 7.5});
}

TEST(WorkedTraces, TheVictimAmongSeveralServers) {
  const auto victim = [](Scheduling scheduling, int newcomer_priority) {
    OneStation net(at_times({1, 2}), det(10), scheduling, 2);
    net.add(at_times({3}), det(1), newcomer_priority);
    return Diary(net).departures();
  };
  expect_times(victim(Scheduling::fcfsprprio, -1), {11, 13, 4});
  expect_times(victim(Scheduling::lcfspr, 5), {12, 12, 4});
  expect_times(victim(Scheduling::lcfsprprio, 0), {12, 12, 4});
  expect_times(victim(Scheduling::lcfsprprio, 1), {11, 12, 12});
  expect_times(victim(Scheduling::srpt, 0), {11, 13, 4});
}

TEST(WorkedTraces, WhatTheCapCutsOffAWeightedShareIsNotHandedOn) {
  OneStation net(at_times({0}), det(3), Scheduling::dps, 2);
  net.visit(net.add(at_times({0}), det(3))).weight = 3;
  expect_times(Diary(net).departures(), {4.5, 3});
  net.station().scheduling = Scheduling::dpsprio;
  expect_times(Diary(net).departures(), {3, 3});
}

TEST(WorkedTraces, PollingVisits) {
  const auto departures = [](Polling polling) {
    OneStation net(at_times({0.5, 0.5, 0.5, 2.5}), det(1), Scheduling::polling);
    net.add({}, det(1));
    net.visit(0).switchover = net.visit(1).switchover = det(1);
    net.station().polling = polling;
    net.station().limit = 2;
    return Diary(net, 30).departures();
  };
  expect_times(departures(Polling::exhaustive), {3, 4, 5, 6});
  expect_times(departures(Polling::gated), {3, 4, 5, 8});
  expect_times(departures(Polling::limited), {3, 4, 7, 8});
  expect_times(departures(Polling::decrementing), {3, 4, 7, 10});
  // Without switchovers the server parks, so the run comes to an end.
  expect_times(Diary(OneStation(at_times({1, 5}), det(1), Scheduling::polling), never).departures(),
               {2, 6});
}

TEST(WorkedTraces, PassAndSwapSendsOffTheLastJobDisplaced) {
  OneStation net(at_times({0}), {}, Scheduling::pas);
  net.add(at_times({0}), {});
  net.station().capacity = 2;
  net.station().total_rates = {
      {{{1, 0}, {1}}, {{0, 1}, {1}}, {{1, 1}, {1}}}};  // Only the head is served.
  const Times in_order = Diary(net).departures();
  net.station().swaps = {{0, 1}};
  expect_times(Diary(net).departures(), {in_order[1], in_order[0]});
}

TEST(WorkedTraces, RoutingStrategies) {
  const auto at_first = [](Routing routing) {
    OneStation net(at_times({1, 2, 3, 4, 5, 6}), det(100));
    const std::size_t q2 = net.append(OneStation::in, "Q2", NodeKind::queue, det(100));
    net.at(OneStation::in, 0).links = {{OneStation::q, 0, 2}, {q2, 0, 1}};
    net.at(OneStation::in, 0).routing = routing;
    net.at(q2, 0).initial = 6;
    return Diary(net).times(H::enter, "Q");
  };
  expect_times(at_first(Routing::round_robin), {1, 3, 5});
  expect_times(at_first(Routing::weighted_round_robin), {1, 2, 4, 5});
  expect_times(at_first(Routing::shortest_queue), {1, 2, 3, 4, 5, 6});
  expect_times(at_first(Routing::shortest_of_sample), {1, 2, 3, 4, 5, 6});

  // Ties, a sample of one and random routing all split the jobs evenly, whatever the weights.
  for (const Routing routing :
       {Routing::random, Routing::shortest_queue, Routing::shortest_of_sample}) {
    OneStation net(det(1), det(0.5));
    net.append(OneStation::in, "Q2", NodeKind::queue, det(0.5));
    net.link(0, OneStation::in, OneStation::q, 9);
    net.at(OneStation::in, 0).routing = routing;
    net.at(OneStation::in, 0).sample = 1;
    expect_agreement(simulate(net, {.completions = 20'000}).row("Q", "A")[Metric::throughput], 0.5,
                     "an even split");
  }
}

TEST(WorkedTraces, AJobSentBackToItsStationComesAfterThoseWaitingEvenUnderLcfs) {
  OneStation net(at_times({1, 2}), det(2), Scheduling::lcfs);
  net.visit().links = {{OneStation::q, net.add({}, det(1))}};
  expect_times(Diary(net).departures(), {6, 7});
}

TEST(WorkedTraces, AClassSwitchGivesTheNewPriority) {
  OneStation net(at_times({1, 2}), det(3), Scheduling::hol);
  const std::size_t urgent = net.add({}, det(3), -1);
  const std::size_t late = net.add(at_times({3}), {}, 5);
  const std::size_t change = net.add_node("Switch", NodeKind::class_switch);
  net.at(OneStation::in, late).links = {{change, late}};
  net.at(change, late).switches = {0, 1};
  net.link(urgent, change, OneStation::q);
  expect_times(Diary(net).departures(), {4, 10, 7});
}

TEST(WorkedTraces, RetrialsCountTheFirstArrival) {
  OneStation net(at_times({1, 2}), det(6));
  net.station().capacity = 1;
  net.visit().retrial = det(2);
  net.visit().max_attempts = 3;
  expect_times(Diary(net).times(H::drop), {6});
  net.visit().max_attempts = 4;
  expect_times(Diary(net).departures(), {7, 14});
}

TEST(WorkedTraces, SetupAndDelayOff) {
  OneStation net(at_times({5, 7, 12, 13}), det(1));
  net.visit().setup = det(3);
  net.visit().delay_off = det(2);
  expect_times(Diary(net).departures(), {6, 8, 16, 17});
}

TEST(WorkedTraces, RemovalPoliciesSpareTheJobInService) {
  const auto departures = [](Removal removal, double batch) {
    OneStation net(at_times({1, 2, 3}), det(10));
    JobClass& signal = net.classes[net.add(at_times({4}), {}, 0, ClassKind::negative_signal)];
    signal.removal = removal;
    signal.removal_batch = det(batch);
    std::vector<std::uint64_t> removed;
    for (const Diary::Entry& entry : Diary(net).entries) {
      if (entry.what == H::remove) removed.push_back(entry.job);
    }
    return Times(removed.begin(), removed.end());
  };
  expect_times(departures(Removal::fcfs, 1), {2});
  expect_times(departures(Removal::lcfs, 1), {3});
  expect_times(departures(Removal::fcfs, 9), {2, 3, 1});
  expect_times(departures(Removal::random, 0), {});
}

TEST(WorkedTraces, BatchesAndMarks) {
  OneStation batches(det(10), det(1));
  batches.at(OneStation::in, 0).batch = det(3);
  expect_times(Diary(batches, 15).departures(), {11, 12, 13});

  // M^X/M/1 with batches of 2 at load 0.5 holds 0.5 * (2 + 1) / (2 * 0.5) jobs.
  const Results pairs = simulate(OneStation(law::batch_map({{-0.25}}, {{{0}}, {{0.25}}}), rate(1)));
  expect_agreement(pairs.row("Q", "A")[Metric::queue_length], 1.5, "BMAP");
  EXPECT_EQ(pairs.row("In", "A")[Metric::throughput].mean, 0.5);

  const Law marked = law::marked_map({{-0.4}}, {{{0.1}}, {{0.3}}});
  OneStation net(marked, rate(1));
  net.add(marked, rate(1));
  net.nodes[OneStation::in].marked_classes = {1, 0};
  const Results results = simulate(net, {.completions = 50'000});
  expect_agreement(results.row("Q", "A")[Metric::arrival_rate], 0.3, "the second mark");
  expect_agreement(results.row("Q", "B")[Metric::arrival_rate], 0.1, "the first mark");
  EXPECT_NEAR(results.row("In", "B")[Metric::throughput].mean, 0.1, 1e-15);
}

TEST(WorkedTraces, CacheLists) {
  const auto hits = [](Replacement strategy) {
    // Item 1 comes down from the full second list when item 3 moves up. Then item 5 evicts a tail.
    OneStation net(det(1), {});
    net.station() = {.name = "Q",
                     .kind = NodeKind::cache,
                     .visits = net.station().visits,
                     .items = 5,
                     .lists = {2, 2},
                     .replacement = strategy};
    net.visit().popularity = law::trace({1, 1, 2, 2, 1, 3, 4, 3, 5, 1});
    net.visit().hit_class = net.visit().miss_class = 0;
    return Diary(net, 10).times(H::hit);
  };
  expect_times(hits(Replacement::fifo), {2, 4, 5, 8});
  expect_times(hits(Replacement::sfifo), {2, 4, 5, 8, 10});
  expect_times(hits(Replacement::lru), {2, 4, 5, 8, 10});
}

TEST(WorkedTraces, ForksNestAndALostTaskLosesItsJob) {
  OneStation net(at_times({1}), det(1));
  const std::size_t outer = net.append(OneStation::in, "Outer", NodeKind::fork);
  const std::size_t inner = net.append(outer, "Inner", NodeKind::fork);
  net.at(inner, 0).links = {{OneStation::q}};
  net.nodes[outer].tasks_per_link = 2;
  net.nodes[inner].tasks_per_link = 3;
  net.append(net.append(OneStation::q, "Inner join", NodeKind::join), "Outer join", NodeKind::join);
  expect_times(Diary(net).times(H::join, "Inner join"), {4, 7});
  expect_times(Diary(net).departures(), {7});

  net.station().capacity = 5;
  const Results results = simulate(net, {.horizon = 10});
  EXPECT_EQ(results.row("Outer", "A").counts.dropped, 1U);
  EXPECT_EQ(results.row("Outer join", "A").present, 0U);
  EXPECT_EQ(results.ending, Ending::finished);
}

TEST(WorkedTraces, ATimedModeLosesItsClockWhenDisabled) {
  OneStation net(at_times({1, 4}), {});
  net.station().kind = NodeKind::place;
  net.nodes[net.add_node("T", NodeKind::transition)].modes = {
      {.name = "slow",
       .time = det(4),
       .inputs = {{OneStation::q}},
       .outputs = {{OneStation::out, 0, 2}}},
      {.name = "fast",
       .time = det(2),
       .inputs = {{OneStation::q}},
       .outputs = {{OneStation::out}}}};
  expect_times(Diary(net).departures(), {3, 6});
}

TEST(WorkedTraces, InASlotEveryCompletionPrecedesEveryMove) {
  OneStation net(at_times({1, 2}), law::trace({1, 2}), Scheduling::inf);
  net.nodes[net.append(OneStation::q, "Q2", NodeKind::queue, det(2))].capacity = 1;
  net.visit().time = law::trace({2, 3});
  expect_times(Diary(net, 100, 1).departures(), {5, 7});
  expect_times(Diary(net).times(H::drop), {5});
}

// What users of other simulators have reported.

TEST(Reported, ADayOfDD1HasAllItsCustomers) {
  OneStation net(det(1), det(1));
  net.station().capacity = 1;
  const Row row = simulate(net, {.horizon = 24}).row("Q", "A");
  EXPECT_EQ(
      (std::array{row.counts.arrivals, row.counts.completions, row.present, row.counts.dropped}),
      (std::array<std::uint64_t, 4>{24, 23, 1, 0}));
  EXPECT_DOUBLE_EQ(row[Metric::queue_length].mean, 23.0 / 24);
}

TEST(Reported, ABlockedJobDoesNotFinishAgain) {
  OneStation net(at_times({1, 3, 3}), det(1), Scheduling::fcfs, 2);
  const std::size_t q2 = net.append(OneStation::q, "Q2", NodeKind::queue, det(10));
  net.nodes[q2].capacity = 1;
  net.at(q2, 0).when_full = WhenFull::block_after_service;
  expect_times(Diary(net).times(H::complete, "Q"), {2, 4, 4});
  expect_times(Diary(net).departures(), {12, 22, 32});
}

TEST(Reported, PreemptionWithNoServerOnDuty) {
  OneStation net(at_times({9}), det(3), Scheduling::fcfsprprio);
  net.add(at_times({11}), det(1), -1);
  net.station().up_time = det(10);
  net.station().down_time = det(4);
  expect_times(Diary(net).departures(), {17, 15});
}

TEST(Reported, BalkingAtOneNodeOnly) {
  OneStation net(at_times({1, 2, 3}), det(5));
  net.append(OneStation::q, "Q2", NodeKind::queue, det(6));
  net.visit().balking = {{2}};
  expect_times(Diary(net).times(H::balk), {3});
  expect_times(Diary(net).departures(), {12, 18});
}

TEST(Reported, APreemptedJobNeedsAPlace) {
  OneStation net(at_times({1, 3}), det(10), Scheduling::fcfsprprio);
  net.add(at_times({2}), det(10), -1);
  net.station().capacity = 1;
  expect_times(Diary(net).departures(), {11});
  expect_times(Diary(net).times(H::drop), {2, 3});
  net.station().capacity = 2;
  expect_times(Diary(net).departures(), {21, 12});
  expect_times(Diary(net).times(H::drop), {3});
}

TEST(Reported, EqualPriorityPreemptsOnlyUnderLcfs) {
  const auto departures = [](Scheduling scheduling) {
    return Diary(OneStation(at_times({1, 2}), det(10), scheduling)).departures();
  };
  expect_times(departures(Scheduling::fcfsprprio), {11, 21});
  expect_times(departures(Scheduling::lcfsprprio), {21, 12});
  expect_times(departures(Scheduling::lcfspiprio), {22, 12});
}

TEST(Reported, ASignalAfterAPreemptionLeavesTheClockAlone) {
  OneStation net(at_times({1}), det(5), Scheduling::fcfsprprio);
  net.add(at_times({3}), det(20), -1);
  net.classes[net.add(at_times({4}), {}, 0, ClassKind::negative_signal)].target = 0;
  const Diary diary(net);
  expect_times(diary.times(H::complete), {23});
  EXPECT_TRUE(std::ranges::is_sorted(diary.entries, {}, &Diary::Entry::time));
  EXPECT_EQ(diary.entries.back().time, 23);
}

TEST(Reported, AJobThatComesBackGetsNoExtraService) {
  OneStation net(at_times({1, 2}), det(2));
  net.visit().links = {{OneStation::q, net.add({}, det(2))}};
  expect_times(Diary(net).times(H::complete), {3, 7, 5, 9});
  const Results results = simulate(net, {.horizon = 16});
  EXPECT_EQ(results.row("Q", "A")[Metric::response_time].mean, 2.5);
  EXPECT_EQ(results.row("Q", "B")[Metric::response_time].mean, 4);
  EXPECT_EQ(results.row("Q", "A")[Metric::utilisation].mean +
                results.row("Q", "B")[Metric::utilisation].mean,
            8.0 / 16);
}

TEST(Reported, AJobThatRenegesFreesItsPlace) {
  OneStation net(at_times({1, 4, 10}), det(10));
  net.station().capacity = 2;
  net.visit().patience = det(5);
  expect_times(Diary(net).times(H::renege), {9});
  expect_times(Diary(net).times(H::start), {1, 11});
  expect_times(Diary(net).departures(), {11, 21});
}

TEST(Reported, ASmallNewcomerOvertakesThoseThatWaitForARegion) {
  OneStation net(at_times({1, 2}), det(10), Scheduling::inf);
  net.add(at_times({3}), det(10));
  net.regions = {{.name = "Memory", .nodes = {OneStation::q}, .constraints = {{{7, 1}, 10}}}};
  expect_times(Diary(net).departures(), {11, 21, 13});
  EXPECT_EQ(simulate(net, {.horizon = 30}).row("Q", "A")[Metric::response_time].mean,
            (10 + 19) / 2.0);
}

TEST(Reported, OneJobLeavesAJoinWithItsOriginalEntryTime) {
  OneStation net(at_times({1}), det(2), Scheduling::inf);
  const std::size_t fork = net.append(OneStation::q, "Fork", NodeKind::fork);
  const std::size_t slow = net.append(fork, "Slow", NodeKind::delay, det(3));
  const std::size_t fast = net.append(fork, "Fast", NodeKind::delay, det(1));
  const std::size_t join = net.append(fast, "Join", NodeKind::join);
  net.link(0, fork, slow);
  net.at(slow, 0).links = {{join}};
  for (const auto& [quorum, leaves] : {std::pair<std::size_t, double>{1, 4}, {unlimited, 6}}) {
    net.nodes[join].quorum = quorum;
    expect_times(Diary(net).departures(), {leaves});
    const Results results = simulate(net, {.horizon = 10});
    EXPECT_EQ(results.row("Out", "A")[Metric::response_time].mean, leaves - 1);
    EXPECT_EQ(results.row("Join", "A").present, 0U);
  }
}

TEST(Reported, AnArrivalThatIsOnlyScheduledIsNotCounted) {
  const Results results = simulate(OneStation(det(2), det(1)), {.completions = 5});
  EXPECT_EQ(results.time, 11);
  EXPECT_EQ(results.row("Q", "A").counts.arrivals, 5U);
  EXPECT_EQ(results.row("In", "A").counts.completions, 5U);
}

TEST(Reported, UtilisationCountsTheJobStillInService) {
  const Row row =
      simulate(OneStation(at_times({1, 2, 3}), det(4), Scheduling::fcfs, 2), {.horizon = 8})
          .row("Q", "A");
  EXPECT_EQ(row[Metric::utilisation].mean, 11.0 / 16);
  EXPECT_EQ(row[Metric::queue_length].mean, 13.0 / 8);
}

}  // namespace
}  // namespace simcheck::queueing::detail::test
