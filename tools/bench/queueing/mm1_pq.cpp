// The baseline: M/M/1 at load 0.9 as a bare loop over a priority queue. Prints jobs a second.

#include <cmath>
#include <cstdio>
#include <ctime>
#include <deque>
#include <queue>
#include <string>

#include <simcheck/core/kernel/base/random.hpp>

struct Event {
  double time;
  bool is_arrival;

  bool operator<(const Event& other) const { return time > other.time; }
};

int main(int count, char** arguments) {
  const long jobs = count > 1 ? std::stol(arguments[1]) : 1'000'000;
  simcheck::Random random(1);
  const auto exponential = [&random](double rate) {
    return -std::log(static_cast<double>((random.next() >> 11) + 1) * 0x1p-53) / rate;
  };
  std::priority_queue<Event> events;
  std::deque<double> arrivals;
  double sojourns = 0;
  const std::clock_t start = std::clock();
  events.push({exponential(0.9), true});
  for (long done = 0; done < jobs;) {
    const Event event = events.top();
    events.pop();
    if (event.is_arrival) {
      arrivals.push_back(event.time);
      events.push({event.time + exponential(0.9), true});
      if (arrivals.size() == 1) events.push({event.time + exponential(1), false});
    } else {
      sojourns += event.time - arrivals.front();
      arrivals.pop_front();
      ++done;
      if (!arrivals.empty()) events.push({event.time + exponential(1), false});
    }
  }
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::printf("%.0f %.2f\n", static_cast<double>(jobs) / seconds,
              sojourns / static_cast<double>(jobs));
}
