#include <chrono>
#include <exception>
#include <thread>
#include <vector>

#include <simcheck/core/systems/parallel/threads.hpp>

namespace simcheck::detail::parallel {

void run_on_threads(unsigned count,
                    const std::function<void(unsigned, const std::atomic<bool>&)>& work) {
  std::atomic<bool> abandoned = false;
  std::exception_ptr first_error;
  const auto guarded = [&](const auto& call) {
    try {
      call();
    } catch (...) {
      if (!abandoned.exchange(true)) first_error = std::current_exception();
    }
  };

  std::vector<std::thread> others;
  guarded([&] {
    for (unsigned index = 1; index < count; ++index) {
      others.emplace_back([&, index] { guarded([&] { work(index, abandoned); }); });
    }
    work(0, abandoned);
  });
  for (std::thread& thread : others) thread.join();
  if (first_error) std::rethrow_exception(first_error);
}

void idle_for_a_while(unsigned times) {
  constexpr unsigned spins = 200;
  constexpr unsigned yields = 50;
  if (times < spins) return;
  if (times < spins + yields) {
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

}  // namespace simcheck::detail::parallel
