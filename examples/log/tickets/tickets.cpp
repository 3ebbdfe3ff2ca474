#include "tickets.hpp"

#include <simcheck/files.hpp>

struct TicketTest {
  static constexpr const char* directory = "/data";
  int handed_out = 0;

  void workload(simcheck::Step& /*step*/) {
    for (int count = 0; count < 3; ++count) handed_out = next_ticket(directory);
  }

  void recover(simcheck::Step& step) const {
    const int found = load_counter(directory);
    step.always("never-repeats", found >= handed_out && found <= handed_out + 1,
                "{} was handed out, and the counter is {}", handed_out, found);
  }
};

SIMCHECK_MODEL(simcheck::CrashTest<TicketTest>, "tickets");
