#include <simcheck/properties/suites/queueing/plan.hpp>
#include <simcheck/rapidcheck.hpp>

namespace simcheck::queueing::detail::suite {
namespace {

// These draw within rc::gen::exec. Its `inRange` would otherwise narrow with the size.

int between(int low, int high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

bool one_in(int odds) { return between(1, odds) == 1; }

/// 0, which switches a feature off, or else up to `high`.
int seldom(int odds, int high) { return one_in(odds) ? between(1, high) : 0; }

template <class Enum>
Enum any_up_to(Enum last) {
  return static_cast<Enum>(between(0, static_cast<int>(last)));
}

StationPlan draw_station(bool slotted) {
  StationPlan station;
  if (!one_in(4)) station.scheduling = any_up_to(slotted ? Scheduling::srptprio : Scheduling::pas);
  station.servers = 1 + seldom(3, 2);
  station.service = between(1, 6);
  station.urgent_service = between(1, 6);
  if (one_in(3)) station.spread = slotted ? Spread::geometric : any_up_to(Spread::bursty);
  station.capacity = seldom(2, 4);
  station.urgent_capacity = seldom(6, 2);
  station.when_full = any_up_to(WhenFull::retry);
  station.patience = seldom(4, 6);
  station.balk_at = seldom(8, 4);
  station.up = slotted ? 0 : seldom(5, 15);
  station.down = between(1, 6);
  station.setup = seldom(5, 3);
  station.polling = any_up_to(Polling::decrementing);
  station.load_dependent = !slotted && one_in(8);
  station.in_region = one_in(2);
  if (one_in(2)) station.junction = any_up_to(Junction::fork);
  if (one_in(3)) station.loop = any_up_to(Loop::to_the_start);
  return station;
}

NetworkPlan draw_network(int size) {
  NetworkPlan plan{.stations = {}, .arrivals = {}};
  plan.slotted = one_in(8);
  for (int left = between(1, 2 + (size / 30)); left > 0; --left)
    plan.stations.push_back(draw_station(plan.slotted));
  int time = 1;
  for (int left = between(1, 5 + (size / 6)); left > 0; --left) {
    time += between(0, 3);
    const Kind kind = one_in(8) ? Kind::signal : any_up_to(Kind::urgent);
    plan.arrivals.push_back({time, kind, between(0, static_cast<int>(plan.stations.size()) - 1)});
  }
  plan.closed_jobs = seldom(4, 5);
  plan.region_limit = seldom(4, 4);
  plan.region_drops = one_in(2);
  plan.removal = any_up_to(Removal::lcfs);
  plan.catastrophes = one_in(4);
  plan.seed = static_cast<std::uint32_t>(between(0, 1 << 20));
  return plan;
}

}  // namespace

PlanSource network_plans() {
  const auto any = rc::gen::withSize(
      [](int size) { return rc::gen::exec([size] { return draw_network(size); }); });
  return shrunk_by_fields(generated_by(
      rc::gen::suchThat(any, [](const NetworkPlan& plan) { return problem_with(plan).empty(); })));
}

}  // namespace simcheck::queueing::detail::suite
