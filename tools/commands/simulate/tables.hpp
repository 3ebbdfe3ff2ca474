#pragma once

#include <string>

#include <simcheck/core/systems/queueing/simulate.hpp>

namespace simcheck::detail::commands {

/// All that `simulate` has to tell.
struct SimulationReport {
  std::string model;
  queueing::Options options;
  queueing::Results results;
  double seconds = 0;
};

std::string simulation_table(const SimulationReport& report);
void print_simulation_json(const SimulationReport& report);

/// A line for each class at each node; of a transient run, for each interval too.
std::string simulation_csv(const SimulationReport& report);

/// A page that plots each metric with its intervals, and each queue's length over time.
std::string simulation_page(const SimulationReport& report);

/// Warnings and any deadlock. The table and the JSON have them too.
std::string simulation_warnings(const SimulationReport& report);

}  // namespace simcheck::detail::commands
