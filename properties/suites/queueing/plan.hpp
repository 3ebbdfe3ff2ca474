#pragma once

#include <cstdint>
#include <vector>

#include <simcheck/core/systems/queueing/network/network.hpp>
#include <simcheck/properties/search/registry/registry.hpp>

namespace simcheck::queueing::detail::suite {

/// The classes of every generated network, in order of index.
enum class Kind : std::uint8_t { ordinary, urgent, signal, returning, closed };

/// A law of service, of a given mean.
enum class Spread : std::uint8_t { fixed, exponential, erlang, geometric, bursty };

/// What stands before a station. From `shortest_queue` on, the next station is a second branch.
enum class Junction : std::uint8_t {
  none,
  class_switch,
  cache,
  petri_net,
  shortest_queue,
  round_robin,
  quorum,
  fork
};

/// Where an ordinary job goes after service, instead of onwards.
enum class Loop : std::uint8_t { none, once, to_itself, to_the_start };

/// Each feature is off at 0, so shrinking leaves only those that a failure needs. A feature that
/// the discipline cannot have is ignored.
struct StationPlan {
  Scheduling scheduling = Scheduling::fcfs;
  int servers = 1;
  int service = 1;
  int urgent_service = 1;
  Spread spread = Spread::fixed;
  int capacity = 0;
  int urgent_capacity = 0;
  WhenFull when_full = WhenFull::unset;
  int patience = 0;
  int balk_at = 0;
  int up = 0;
  int down = 1;
  int setup = 0;  // Or the switchover, under polling.
  Polling polling = Polling::exhaustive;
  bool load_dependent = false;
  bool in_region = false;
  Junction junction = Junction::none;
  Loop loop = Loop::none;

  SIMCHECK_FIELDS(scheduling, range(servers, 1, 3), range(service, 1, 9),
                  range(urgent_service, 1, 9), spread, range(capacity, 0, 9),
                  range(urgent_capacity, 0, 9), when_full, range(patience, 0, 9),
                  range(balk_at, 0, 9), range(up, 0, 30), range(down, 1, 9), range(setup, 0, 9),
                  polling, load_dependent, in_region, junction, loop)
};

struct ArrivalPlan {
  int time = 1;
  Kind kind = Kind::ordinary;
  int station = 0;  // That a signal goes to.

  SIMCHECK_FIELDS(range(time, 1, 1000), kind, range(station, 0, 9))
};

/// Stations in a row between a source and a sink. Closed jobs go round them.
struct NetworkPlan {
  std::vector<StationPlan> stations = {{.service = 3}, {.service = 2}};
  std::vector<ArrivalPlan> arrivals = {{1}, {2}, {3, Kind::urgent}};
  int closed_jobs = 0;
  int region_limit = 0;
  bool region_drops = false;
  Removal removal = Removal::random;
  bool catastrophes = false;
  bool slotted = false;
  std::uint32_t seed = 0;

  SIMCHECK_FIELDS(range(stations, 1, 10), range(arrivals, 0, 100), range(closed_jobs, 0, 9),
                  range(region_limit, 0, 9), region_drops, removal, catastrophes, slotted, seed)
};

Network network_of(const NetworkPlan& plan);

/// Why the plan is impossible, or nothing.
std::string problem_with(const NetworkPlan& plan);

PlanSource network_plans();

}  // namespace simcheck::queueing::detail::suite
