#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <simcheck/core/kernel/model/tally.hpp>

namespace simcheck::detail::search {

/// How random runs pick among enabled actions. `mixed` gives each run one of the other two.
enum class Strategy : std::uint8_t { mixed, uniform, pct };

/// With a run's number, all that the run depends on.
struct Recipe {
  std::string model;
  std::string bug = {};
  std::vector<std::string> settings = {};
  std::uint64_t seed = 0;
  Strategy strategy = Strategy::mixed;
  bool thorough = false;

  SIMCHECK_FIELDS(model, bug, settings, seed, strategy, thorough)
};

/// What some runs add up to.
struct Totals {
  std::uint64_t runs = 0;
  std::uint64_t events = 0;
  std::uint64_t audited_runs = 0;  // Those with round-trip and replay checks at every event.
  std::uint64_t cut_off_runs = 0;  // Those that reached the model's `max_steps`.
  model::Tally tally;

  void add(const Totals& more);

  SIMCHECK_FIELDS(runs, events, audited_runs, cut_off_runs, tally)
};

}  // namespace simcheck::detail::search
