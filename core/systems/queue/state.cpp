#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/queue/durations.hpp>
#include <simcheck/core/systems/queue/state.hpp>

namespace simcheck::detail::simlab {
namespace {

using MaybeFlaw = std::optional<Flaw>;

template <class... Arguments>
[[gnu::cold]] Flaw flaw_in(Field field, fmt::format_string<Arguments...> message,
                           Arguments&&... arguments) {
  return {field, fmt::format(message, std::forward<Arguments>(arguments)...)};
}

Flaw at_item(std::size_t item, Flaw flaw) {
  flaw.item = item;
  return flaw;
}

/// The position of an item whose key an earlier item has too.
template <class Item>
std::optional<std::size_t> find_repeat(const std::vector<Item>& items, std::uint64_t Item::* key) {
  std::vector<std::uint64_t> keys(items.size());
  std::ranges::transform(items, keys.begin(), key);
  std::sort(keys.begin(), keys.end());
  const auto repeated = std::ranges::adjacent_find(keys);
  if (repeated == keys.end()) return std::nullopt;
  const auto first = std::ranges::find(items, *repeated, key);
  return std::ranges::find(first + 1, items.end(), *repeated, key) - items.begin();
}

MaybeFlaw flaw_in_scalars(const Snapshot& state) {
  if (state.clock > last_tick) {
    return flaw_in(Field::clock, "expected a clock of at most {}, found {}", last_tick,
                   state.clock);
  }
  if (state.processed == 0 && state.clock != 0) {
    return flaw_in(Field::clock, "expected clock 0, as nothing was processed, found {}",
                   state.clock);
  }
  if (state.rng == 0 || state.rng >= rng_modulus) {
    return flaw_in(Field::rng, "expected an rng from 1 to {}, found {}", rng_modulus - 1,
                   state.rng);
  }
  const std::uint32_t unused_rng = starting_rng(state.config.seed);
  if (state.completed.empty() && !state.active && state.rng != unused_rng) {
    return flaw_in(Field::rng, "expected rng {}, as no job has started, found {}", unused_rng,
                   state.rng);
  }
  return std::nullopt;
}

MaybeFlaw flaw_in_counters(const Snapshot& state) {
  const std::size_t started = state.completed.size() + (state.active ? 1 : 0);
  if (const std::size_t arrived = state.waiting.size() + started; state.arrived != arrived) {
    return flaw_in(Field::arrived, "expected arrived {} (waiting + completed + active), found {}",
                   arrived, state.arrived);
  }
  if (const auto processed = state.arrived + state.completed.size(); state.processed != processed) {
    return flaw_in(Field::processed, "expected processed {} (arrived + completed), found {}",
                   processed, state.processed);
  }
  if (const std::size_t next = state.registered.size() + started; state.next_sequence != next) {
    return flaw_in(Field::next_sequence,
                   "expected next_sequence {} (registered + completed + active), found {}", next,
                   state.next_sequence);
  }
  return std::nullopt;
}

MaybeFlaw flaw_in_register(const Snapshot& state) {
  if (state.registered.size() > max_jobs) {
    return flaw_in(Field::registered, "expected at most {} jobs", max_jobs);
  }
  JobId previous = 0;
  for (const JobId id : state.registered) {
    if (id <= previous) {
      return flaw_in(Field::registered, "expected an id above {}, found {}", previous, id);
    }
    previous = id;
  }
  return std::nullopt;
}

/// Requires a sorted register.
MaybeFlaw flaw_in_places(const Snapshot& state) {
  const std::vector<JobId>& ids = state.registered;
  std::vector<bool> placed(ids.size());
  const auto place = [&](JobId id, Field field) -> MaybeFlaw {
    const auto found = std::ranges::lower_bound(ids, id);
    if (found == ids.end() || *found != id) {
      return flaw_in(field, "expected a registered id, found {}", id);
    }
    if (placed[found - ids.begin()]) {
      return flaw_in(field, "expected each job in one place, found job {} in two", id);
    }
    placed[found - ids.begin()] = true;
    return std::nullopt;
  };

  for (const JobId id : state.waiting) {
    if (auto flaw = place(id, Field::waiting)) return flaw;
  }
  for (const JobId id : state.completed) {
    if (auto flaw = place(id, Field::completed)) return flaw;
  }
  if (state.active) {
    if (auto flaw = place(state.active->id, Field::active)) return flaw;
  }
  for (std::size_t i = 0; i < state.events.size(); ++i) {
    if (state.events[i].kind != Event::Kind::arrival) continue;
    if (auto flaw = place(state.events[i].id, Field::item)) return at_item(i, std::move(*flaw));
  }
  const auto missing = std::find(placed.begin(), placed.end(), false);
  if (missing == placed.end()) return std::nullopt;
  return flaw_in(Field::registered, "expected job {} to be pending, waiting, active or completed",
                 ids[missing - placed.begin()]);
}

MaybeFlaw flaw_in_server(const Snapshot& state) {
  if (!state.active && !state.waiting.empty()) {
    return flaw_in(Field::active, "expected an active job, as job {} is waiting", state.waiting[0]);
  }
  if (state.active && state.active->finish <= state.clock) {
    return flaw_in(Field::active, "expected a finish later than the clock, {}, found {}",
                   state.clock, state.active->finish);
  }
  std::optional<Service> unmatched = state.active;
  for (std::size_t i = 0; i < state.events.size(); ++i) {
    const Event& event = state.events[i];
    if (event.kind != Event::Kind::completion) continue;
    if (unmatched != Service{event.id, event.tick}) {
      return at_item(i, flaw_in(Field::item,
                                "expected no completion but the active job's, at its finish; "
                                "found one of job {} at {}",
                                event.id, event.tick));
    }
    unmatched.reset();
  }
  if (!unmatched) return std::nullopt;
  return flaw_in(Field::active, "expected a completion event for job {}", unmatched->id);
}

MaybeFlaw flaw_in_events(const Snapshot& state) {
  for (std::size_t i = 0; i < state.events.size(); ++i) {
    const Event& event = state.events[i];
    if (event.tick < state.clock || event.tick > last_tick) {
      return at_item(i, flaw_in(Field::item, "expected a tick from {} to {}, found {}", state.clock,
                                last_tick, event.tick));
    }
    if (event.sequence >= state.next_sequence) {
      return at_item(i, flaw_in(Field::item, "expected a sequence below {}, found {}",
                                state.next_sequence, event.sequence));
    }
    if (i > 0 && !RunsBefore()(state.events[i - 1], event)) {
      return Flaw{Field::item,
                  "expected events in order: by tick, completions first, then by sequence", i};
    }
  }
  const std::optional<std::size_t> repeat = find_repeat(state.events, &Event::sequence);
  if (!repeat) return std::nullopt;
  return at_item(*repeat, flaw_in(Field::item, "expected distinct sequences, found {} again",
                                  state.events[*repeat].sequence));
}

}  // namespace

MaybeFlaw find_flaw(const Config& config) {
  if (config.min_service >= 1 && config.min_service <= config.max_service &&
      config.max_service <= longest_service) {
    return std::nullopt;
  }
  return flaw_in(Field::config,
                 "expected service bounds with 1 <= MIN <= MAX <= {}, found {} and {}",
                 longest_service, config.min_service, config.max_service);
}

MaybeFlaw find_flaw(const Job& job, Tick now, std::size_t jobs_so_far) {
  if (job.tick < now || job.tick > last_tick) {
    return flaw_in(Field::item, "expected a tick from {} to {}, found {}", now, last_tick,
                   job.tick);
  }
  if (job.id == 0) return Flaw{Field::item, "expected a job id of at least 1, found 0"};
  if (jobs_so_far >= max_jobs) return flaw_in(Field::item, "expected at most {} jobs", max_jobs);
  return std::nullopt;
}

MaybeFlaw find_flaw(const Plan& plan) {
  if (auto flaw = find_flaw(plan.config)) return flaw;
  for (std::size_t i = 0; i < plan.jobs.size(); ++i) {
    if (auto flaw = find_flaw(plan.jobs[i], 0, i)) return at_item(i, std::move(*flaw));
  }
  const std::optional<std::size_t> repeat = find_repeat(plan.jobs, &Job::id);
  if (!repeat) return std::nullopt;
  return at_item(*repeat, reused_id(plan.jobs[*repeat].id));
}

MaybeFlaw find_flaw(const Snapshot& snapshot) {
  if (auto flaw = find_flaw(snapshot.config)) return flaw;
  for (const auto look : {flaw_in_register, flaw_in_places, flaw_in_server, flaw_in_counters,
                          flaw_in_events, flaw_in_scalars}) {
    if (auto flaw = look(snapshot)) return flaw;
  }
  return std::nullopt;
}

Flaw reused_id(JobId id) {
  return flaw_in(Field::item, "expected a new job id, found {} again", id);
}

void refuse_if(const MaybeFlaw& flaw) {
  if (flaw) throw InputError(flaw->message);
}

void refuse_overrun(const Service& service) {
  throw InputError(fmt::format("expected every job to finish by tick {}, but job {} would at {}",
                               last_tick, service.id, service.finish));
}

Snapshot starting_state(const Config& config) {
  return {.config = config, .rng = starting_rng(config.seed)};
}

}  // namespace simcheck::detail::simlab
