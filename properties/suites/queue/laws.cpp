#include <algorithm>

#include <simcheck/properties/suites/queue/laws.hpp>

namespace simcheck::detail::simlab {
namespace {

std::vector<JobId> jobs_in_some_place(const Snapshot& state) {
  std::vector<JobId> ids;
  ids.reserve(state.registered.size());
  ids.insert(ids.end(), state.completed.begin(), state.completed.end());
  ids.insert(ids.end(), state.waiting.begin(), state.waiting.end());
  if (state.active) ids.push_back(state.active->id);
  for (const Event& event : state.events) {
    if (event.kind == Event::Kind::arrival) ids.push_back(event.id);
  }
  std::sort(ids.begin(), ids.end());
  return ids;
}

/// The one who starts is the first in line, and nobody overtakes. A job that vanishes from the line
/// is a matter for `job-conservation`.
void check_fifo_order(Check& check, std::vector<JobId> line, const Transition& transition,
                      const std::vector<JobId>& waiting) {
  if (transition.event.kind == Event::Kind::arrival) line.push_back(transition.event.id);
  if (transition.started && !line.empty()) {
    check.equal("fifo-order", line.front(), transition.started->id);
    line.erase(line.begin());
  }
  if (waiting.size() == line.size()) check.equal("fifo-order", line, waiting);
}

}  // namespace

void check_state(Check& check, const Snapshot& state) {
  check.equal("job-conservation", state.registered, jobs_in_some_place(state));
  check.always("no-idle-server", state.active || state.waiting.empty(),
               "the server is idle while {} wait", state.waiting.size());
}

void check_transition(Check& check, const Snapshot& before, const Transition& transition,
                      const Snapshot& after) {
  check.always("clock-never-falls", after.clock >= before.clock, "it fell from {} to {}",
               before.clock, after.clock);
  check.equal("event-order", before.events.at(0), transition.event);
  check_fifo_order(check, before.waiting, transition, after.waiting);
  if (transition.started) {
    const Config& config = before.config;
    const Tick duration = transition.started->finish - transition.event.tick;
    check.always(
        "duration-bounds", duration >= config.min_service && duration <= config.max_service,
        "expected: {} to {}\nactual:   {}", config.min_service, config.max_service, duration);
  }
}

bool check_same(Check& check, Word property, const Snapshot& expected, const Snapshot& actual) {
  if (expected == actual) return check.always(property, true);
  const Value wanted = to_value(expected);
  const Value found = to_value(actual);
  const auto [field, other] = std::ranges::mismatch(wanted.items, found.items);
  return check.always(property, false, "they differ in {}\nexpected: {}\nactual:   {}", field->key,
                      text::to_text(*field), text::to_text(*other));
}

}  // namespace simcheck::detail::simlab
