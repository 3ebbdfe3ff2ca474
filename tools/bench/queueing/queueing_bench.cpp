// queueing_bench mm1 JOBS     jobs a second of M/M/1 at load 0.9, and the peak memory in KiB
// queueing_bench crowds       nanoseconds an event with 100 and with 100,000 jobs at a station

#include <sys/resource.h>

#include <ctime>

#include <simcheck/core/systems/queueing/engine/element.hpp>
#include <simcheck/queueing.hpp>

namespace {

using namespace simcheck::queueing;

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void run_mm1(std::uint64_t jobs) {
  Network network;
  const std::size_t job = network.add_class("Job");
  const std::size_t source = network.add_node("In", NodeKind::source);
  const std::size_t queue = network.add_queue("Q");
  network.chain(job, {source, queue, network.add_node("Out", NodeKind::sink)});
  network.at(source, job).time = law::exponential(0.9);
  network.at(queue, job).time = law::exponential(1);

  const double start = cpu_seconds();
  const Results results = simulate(network, {.completions = jobs});
  const double seconds = cpu_seconds() - start;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{:.0f} {} {:.2f}\n", static_cast<double>(jobs) / seconds, usage.ru_maxrss,
             results.row("Q", "Job")[Metric::response_time].mean);
}

/// Each job comes straight back, so that the station always holds them all.
double nanoseconds_an_event(Scheduling scheduling, std::size_t jobs) {
  constexpr int events = 1'000'000;
  Network network;
  const std::size_t queue = network.add_queue("Q", scheduling);
  const std::size_t job = network.add_closed_class("Job", jobs, queue);
  network.at(queue, job).time = law::exponential(1);
  network.link(job, queue, queue);
  const detail::Layout layout(network);
  detail::engine::Simulation simulation(layout, {});
  simulation.start();
  const double start = cpu_seconds();
  for (int i = 0; i < events; ++i) simulation.step();
  return 1e9 * (cpu_seconds() - start) / events;
}

}  // namespace

int main(int count, char** arguments) {
  if (count == 3) {
    run_mm1(std::stoull(arguments[2]));
    return 0;
  }
  for (const Scheduling scheduling : {Scheduling::fcfs, Scheduling::srpt, Scheduling::ps}) {
    const double few = nanoseconds_an_event(scheduling, 100);
    const double many = nanoseconds_an_event(scheduling, 100'000);
    fmt::print("{}: {:.0f} ns an event with 100 jobs, {:.0f} with 100,000: {:.2f}x\n",
               detail::name_of(scheduling), few, many, many / few);
  }
}
