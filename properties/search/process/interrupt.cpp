#include <atomic>
#include <csignal>

#include <simcheck/properties/search/process/interrupt.hpp>

namespace simcheck::detail::process {
namespace {

std::atomic<bool> interrupt_seen = false;

}  // namespace

void catch_interrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) { interrupt_seen = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

bool interrupted() { return interrupt_seen; }

void interrupt() { interrupt_seen = true; }

}  // namespace simcheck::detail::process
