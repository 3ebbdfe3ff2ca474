#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/properties/search/verdict/verdict.hpp>

namespace simcheck::detail::verdict {

/// One distinct failure, whichever search met it.
struct Finding {
  run::Record record;  // Its `failure` is always set.
  std::uint64_t original_events = 0;
  std::string trace;          // The record's steps as people read them.
  std::size_t calm_tail = 0;  // The last steps that a replay takes without being told, if known.
  std::string path;           // Where the record is kept; empty if it is not.

  std::optional<std::uint64_t> run;  // The run of a campaign that failed first, from 0.
  double seconds_to_find = 0;
  double seconds_to_shrink = 0;

  bool from_corpus = false;
  bool nondeterministic = false;  // It did not repeat, so it is neither shrunk nor kept.
  bool forked_only = false;       // No new process of the program could be made to confirm it.
  bool minimal = true;            // False if shrinking was cut short.

  [[nodiscard]] const model::Failure& failure() const { return record.failure.value(); }
  [[nodiscard]] std::size_t events() const { return record.steps.size(); }
  [[nodiscard]] std::size_t preemptions() const {
    return static_cast<std::size_t>(
        std::ranges::count(record.steps, true, &run::RecordedStep::preempts));
  }

  SIMCHECK_FIELDS(record, original_events, trace, calm_tail, seconds_to_shrink, nondeterministic,
                  forked_only, minimal)
};

}  // namespace simcheck::detail::verdict
