#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/properties/search/recipe.hpp>
#include <simcheck/shrink/shrink.hpp>

// What a search asks of its workers. They travel as the text of their field lists.
namespace simcheck::detail::search {

/// Looking for leaks is slow, so a search looks after each run only once it knows of one.
enum class LeakCheck : std::uint8_t { never, afterwards, each_run };

/// Runs `first`, `first + stride` and so on, until one fails in a way that has not been seen.
struct BatchRequest {
  struct Reply {
    Totals totals;
    std::optional<model::Failure> failure;  // Of the last run.

    SIMCHECK_FIELDS(totals, failure)
  };

  Recipe recipe;
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  std::uint64_t stride = 1;
  std::vector<model::Failure> seen;
  LeakCheck leaks = LeakCheck::never;

  SIMCHECK_FIELDS(recipe, first, count, stride, seen, leaks)
};

/// One run of a campaign again, this time with a record.
struct RerunRequest {
  using Reply = run::Outcome;

  Recipe recipe;
  std::uint64_t run = 0;
  bool leaks = false;
  std::optional<std::string> input = {};  // A fuzzer's, in place of the run's number.

  SIMCHECK_FIELDS(recipe, run, leaks, input)
};

/// A replay with whichever checks the record's failure needs.
struct ReplayRequest {
  using Reply = run::Outcome;

  run::Record record;
  std::optional<std::uint64_t> max_steps = {};
  bool keep_passing_steps = false;
  bool journal = false;

  SIMCHECK_FIELDS(record, max_steps, keep_passing_steps, journal)
};

/// A brief search among runs that resemble a record. The reply is the first that fails, if any.
struct VaryRequest {
  using Reply = run::Outcome;

  run::Record record;

  SIMCHECK_FIELDS(record)
};

/// The whole of shrinking, which is much faster within one worker.
struct ShrinkRequest {
  using Reply = shrink::Shrunk;

  run::Record record;
  std::vector<std::string> settings;
  double seconds = 0;

  SIMCHECK_FIELDS(record, settings, seconds)
};

/// A record's trace, as text.
struct TraceRequest {
  using Reply = std::string;

  run::Record record;
  bool with_states = false;

  SIMCHECK_FIELDS(record, with_states)
};

/// The properties and faults that a few runs meet, and the record if there is one.
struct SurveyRequest {
  using Reply = model::Tally;

  Recipe recipe;
  std::optional<run::Record> record = {};

  SIMCHECK_FIELDS(recipe, record)
};

using Request = std::variant<BatchRequest, RerunRequest, ReplayRequest, VaryRequest, ShrinkRequest,
                             TraceRequest, SurveyRequest>;

// A reply is an object with one member, whose name is one of these.
inline constexpr std::string_view reply_key = "reply";
inline constexpr std::string_view usage_error_key = "usage-error";
inline constexpr std::string_view error_key = "error";

}  // namespace simcheck::detail::search
