#include <algorithm>

#include <simcheck/core/systems/queue/durations.hpp>
#include <simcheck/properties/suites/queue/plans.hpp>
#include <simcheck/rapidcheck.hpp>

namespace simcheck::detail::simlab {
namespace {

/// Both ends are included. At any but the nominal size, `inRange` would narrow.
std::uint64_t uniform(std::uint64_t low, std::uint64_t high) {
  return low +
         *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint64_t>(0, high - low + 1));
}

std::uint64_t any_of(std::initializer_list<std::uint64_t> values) {
  return values.begin()[uniform(0, values.size() - 1)];
}

bool one_time_in(std::uint64_t times) { return uniform(1, times) == 1; }

void draw_config(QueueModel::Plan& plan) {
  constexpr std::uint64_t largest_seed = std::numeric_limits<std::uint32_t>::max();
  // Multiples of the modulus stand for the seed 1.
  plan.seed = static_cast<std::uint32_t>(
      one_time_in(4)
          ? any_of({0, 1, rng_modulus - 1, rng_modulus, 2ULL * rng_modulus, largest_seed})
          : uniform(0, largest_seed));
  // Short services make ties likely, and long ones make the generator reject draws.
  plan.max_service =
      one_time_in(8) ? longest_service : uniform(1, any_of({3, 10, longest_service}));
  plan.min_service = one_time_in(4) ? plan.max_service : uniform(1, plan.max_service);
}

/// Bursts, gaps of about a service time, and gaps that leave the server idle.
std::vector<Tick> draw_ticks(std::size_t count, Tick service) {
  const Tick widest_gap = any_of({1, service, 3 * service});
  const bool near_the_end = one_time_in(8);
  Tick tick = near_the_end ? last_tick - uniform(0, 2 * count * service) : any_of({0, 0, 1, 1000});
  std::vector<Tick> ticks;
  while (ticks.size() < count) {
    ticks.push_back(tick);
    if (!one_time_in(3)) tick = std::min(tick + uniform(0, widest_gap), last_tick);
  }
  return ticks;
}

std::vector<Job> draw_jobs(Tick service) {
  const std::size_t count = uniform(0, 32);
  const JobId lowest_id = any_of({1, 1, largest_id - 63});
  const JobId highest_id = one_time_in(3) ? largest_id : lowest_id + 63;
  const bool shuffled = one_time_in(2);
  std::vector<Job> jobs;
  for (const Tick tick : draw_ticks(count, service)) {
    JobId id = uniform(lowest_id, highest_id);
    while (std::ranges::count(jobs, id, &Job::id) > 0) id = id < highest_id ? id + 1 : lowest_id;
    const std::size_t place = shuffled ? uniform(0, jobs.size()) : jobs.size();
    jobs.insert(jobs.begin() + static_cast<std::ptrdiff_t>(place), {tick, id});
  }
  return jobs;
}

std::vector<ScriptedFault> draw_script(std::size_t events) {
  std::vector<ScriptedFault> script(one_time_in(4) ? 0 : uniform(1, 6));
  for (ScriptedFault& scripted : script) {
    scripted.after = uniform(0, events);
    scripted.fault = static_cast<Fault>(uniform(0, fields::enumerator_names<Fault>().size() - 1));
  }
  std::ranges::sort(script, {}, [](const ScriptedFault& scripted) {
    return std::pair(scripted.after, scripted.fault);
  });
  return script;
}

}  // namespace

rc::Gen<QueueModel::Plan> queue_plans() {
  return rc::gen::exec([] {
    QueueModel::Plan plan;
    draw_config(plan);
    plan.jobs = draw_jobs(plan.max_service);
    plan.faults = 0;
    plan.script = draw_script(2 * plan.jobs.size());
    return plan;
  });
}

SIMCHECK_MODEL(QueueModel, "queue")
    .summary("A single-server job queue, against a naive reference")
    .plans(shrunk_by_fields(generated_by(queue_plans())))
    .thorough();

}  // namespace simcheck::detail::simlab
