#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include <simcheck/core/systems/parallel/history.hpp>
#include <simcheck/core/systems/parallel/universe.hpp>

namespace simcheck {

struct UniverseOptions {
  /// 0 is the sequential engine; any other number, up to 256, the optimistic one.
  unsigned threads = 0;
  /// The most events that a thread may hold uncommitted.
  std::size_t optimism = 2048;
  bool keep_history = false;
  /// Gets every committed output, in the order of events, one at a time but on any thread.
  std::function<void(const Output&)> on_output;
};

/// How the optimistic engine fared. Unlike the rest of an outcome, it varies from run to run.
struct Speculation {
  std::uint64_t rollbacks = 0;
  std::uint64_t events_undone = 0;
  std::uint64_t most_uncommitted = 0;  // On one thread at one time.
};

template <class U>
struct UniverseOutcome {
  std::uint64_t events = 0;
  std::uint64_t digest = 0;
  std::optional<detail::model::Failure> failure;  // The earliest; the run ends with its event.
  Census<U> actors;
  std::map<std::string, std::uint64_t> counters;
  StateHistory<typename U::Actor> history;  // Empty unless it was asked for.
  Speculation speculation;
};

}  // namespace simcheck
