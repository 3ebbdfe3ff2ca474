#include <chrono>
#include <thread>

#include <simcheck/core/systems/parallel/optimistic/backoff.hpp>

namespace simcheck::detail::parallel::optimistic {

void back_off(unsigned times) {
  // Another worker's messages usually come within microseconds, which spinning covers. Sleeping
  // matters only when there are more threads than cores.
  constexpr unsigned spins = 200;
  constexpr unsigned yields = 50;
  if (times < spins) return;
  if (times < spins + yields) {
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

}  // namespace simcheck::detail::parallel::optimistic
