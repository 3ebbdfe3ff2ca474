#include <algorithm>
#include <array>

#include <simcheck/core/systems/queue/job_queue.hpp>
#include <simcheck/fuzz/formats/edits.hpp>

namespace simcheck::detail::fuzz {
namespace {

using simlab::Event;
using simlab::JobId;

/// Near the present value, near either end of the range, or anywhere in it.
std::uint64_t nearby(std::uint64_t present, std::uint64_t low, std::uint64_t high, Random& random) {
  const std::uint64_t nudge = random.below(4);
  const std::array values = {present + nudge, present - nudge, low + nudge, high - nudge,
                             low + random.below(high - low)};
  return std::clamp(values.at(random.below(values.size())), low, high);
}

simlab::Job job_near(const simlab::Job& job, simlab::Tick now, Random& random) {
  const simlab::Tick tick = nearby(job.tick, now, simlab::last_tick, random);
  return {tick, nearby(job.id, 1, simlab::largest_id, random)};
}

void edit_bounds(simlab::Config& config, Random& random) {
  config.max_service = nearby(config.max_service, 1, simlab::longest_service, random);
  config.min_service = nearby(config.min_service, 1, config.max_service, random);
}

void shuffle(std::vector<JobId>& ids, Random& random) {
  for (std::size_t left = ids.size(); left > 1; --left) {
    std::swap(ids[left - 1], ids[random.below(left)]);
  }
}

void move_an_event(simlab::Snapshot& state, Random& random) {
  if (state.events.empty()) return;
  Event& event = state.events[random.below(state.events.size())];
  event.tick = nearby(event.tick, state.clock, simlab::last_tick, random);
  if (random.flip({1, 2})) event.sequence = random.below(state.next_sequence);
  if (event.kind == Event::Kind::completion) state.active->finish = event.tick;
  std::sort(state.events.begin(), state.events.end(), simlab::RunsBefore());
}

void forget_a_completed_job(simlab::Snapshot& state) {
  if (state.completed.empty()) return;
  std::erase(state.registered, state.completed.back());
  state.completed.pop_back();
  state.arrived -= 1;
  state.processed -= 2;
  state.next_sequence -= 2;
  std::uint64_t sequence = 0;
  for (Event& event : state.events) event.sequence = sequence++;
}

void run_a_little(simlab::Snapshot& state, Random& random) {
  auto queue = simlab::JobQueue::from_valid(state);
  for (std::uint64_t left = random.below(4); left > 0; --left) {
    const simlab::Job job = job_near({state.clock, state.next_sequence}, state.clock, random);
    queue.schedule(job.tick, job.id);
  }
  for (std::uint64_t left = random.below(4); left > 0; --left) queue.step();
  state = queue.snapshot();
}

}  // namespace

void edit(simlab::Plan& plan, Random& random) {
  const auto place =
      plan.jobs.begin() + static_cast<std::ptrdiff_t>(random.below(plan.jobs.size()));
  const std::uint64_t kind = plan.jobs.empty() ? random.below(3) : random.below(5);
  if (kind == 0) edit_bounds(plan.config, random);
  if (kind == 1) plan.config.seed = static_cast<std::uint32_t>(random.next());
  if (kind == 2) plan.jobs.insert(place, job_near({0, plan.jobs.size()}, 0, random));
  if (kind == 3) *place = job_near(*place, 0, random);
  if (kind == 4) plan.jobs.erase(place);
}

void edit(simlab::Snapshot& state, Random& random) {
  switch (random.below(9)) {
    case 0:
      edit_bounds(state.config, random);
      break;
    case 1:
      state.rng = static_cast<std::uint32_t>(nearby(state.rng, 1, simlab::rng_modulus - 1, random));
      break;
    case 2:
      state.clock = nearby(state.clock, 0,
                           state.events.empty() ? simlab::last_tick : state.events[0].tick, random);
      break;
    case 3:
      shuffle(state.waiting, random);
      shuffle(state.completed, random);
      break;
    case 4:
      move_an_event(state, random);
      break;
    case 5:
      forget_a_completed_job(state);
      break;
    default:
      run_a_little(state, random);
  }
}

}  // namespace simcheck::detail::fuzz
