#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <simcheck/core/kernel/fields/fields.hpp>

// The job queue's plain data, and the rules that make it valid.
namespace simcheck::detail::simlab {

using Tick = std::uint64_t;
using JobId = std::uint64_t;  // From 1.

inline constexpr Tick last_tick = 1'000'000'000'000;
inline constexpr Tick longest_service = 1'000'000;
inline constexpr JobId largest_id = std::numeric_limits<JobId>::max();
inline constexpr std::size_t max_jobs = 10'000'000;

struct Config {
  std::uint32_t seed = 0;
  Tick min_service = 1;
  Tick max_service = 1;

  SIMCHECK_FIELDS(seed, min_service, max_service)
  bool operator==(const Config&) const = default;
};

struct Job {
  Tick tick = 0;
  JobId id = 1;

  SIMCHECK_FIELDS(range(tick, 0, last_tick), range(id, 1, largest_id))
  bool operator==(const Job&) const = default;
};

struct Plan {
  Config config;
  std::vector<Job> jobs;  // In order of submission.

  bool operator==(const Plan&) const = default;
};

struct Event {
  enum class Kind : std::uint8_t { completion, arrival };

  Tick tick = 0;
  Kind kind = Kind::arrival;
  std::uint64_t sequence = 0;
  JobId id = 1;

  SIMCHECK_FIELDS(tick, kind, sequence, id)
  bool operator==(const Event&) const = default;
};

struct RunsBefore {
  bool operator()(const Event& left, const Event& right) const {
    if (left.tick != right.tick) [[likely]] {
      return left.tick < right.tick;
    }
    return std::tie(left.kind, left.sequence) < std::tie(right.kind, right.sequence);
  }
};

/// The job that has the server.
struct Service {
  JobId id = 1;
  Tick finish = 0;

  SIMCHECK_FIELDS(id, finish)
  bool operator==(const Service&) const = default;
};

/// What one step did.
struct Transition {
  Event event;
  std::optional<Service> started;

  SIMCHECK_FIELDS(event, started)
  bool operator==(const Transition&) const = default;
};

struct Snapshot {
  Config config;
  Tick clock = 0;
  std::uint32_t rng = 1;
  std::uint64_t next_sequence = 0;
  std::uint64_t processed = 0;
  std::uint64_t arrived = 0;
  std::vector<JobId> registered;  // In increasing order.
  std::vector<JobId> waiting;     // In queue order.
  std::vector<JobId> completed;   // In order of completion.
  std::optional<Service> active;
  std::vector<Event> events;  // In running order.

  SIMCHECK_FIELDS(config, clock, rng, next_sequence, processed, arrived, registered, waiting,
                  completed, active, events)
  bool operator==(const Snapshot&) const = default;
};

/// The fields of plans and snapshots, by which a reader finds the line to blame.
enum class Field : std::uint8_t {
  config,
  clock,
  rng,
  next_sequence,
  processed,
  arrived,
  registered,
  waiting,
  completed,
  active,
  item,  // A plan's job or a snapshot's event.
};

/// Why something is not valid.
struct Flaw {
  Field field = Field::config;
  std::string message;
  std::size_t item = 0;
};

std::optional<Flaw> find_flaw(const Config& config);
std::optional<Flaw> find_flaw(const Plan& plan);
std::optional<Flaw> find_flaw(const Snapshot& snapshot);

/// Whether a job may be submitted now, whatever the other jobs' ids.
std::optional<Flaw> find_flaw(const Job& job, Tick now, std::size_t jobs_so_far);

Flaw reused_id(JobId id);

/// Throws InputError if there is a flaw.
void refuse_if(const std::optional<Flaw>& flaw);

[[noreturn]] void refuse_overrun(const Service& service);

/// The state of an empty queue.
Snapshot starting_state(const Config& config);

}  // namespace simcheck::detail::simlab
