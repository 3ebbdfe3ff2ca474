#pragma once

#include <atomic>
#include <functional>

namespace simcheck::detail::parallel {

inline constexpr unsigned max_threads = 256;

/// Calls `work(index, abandoned)` on `count` threads, the first of which is this one. If any
/// throws, `abandoned` tells the others to return, and the exception is thrown again once they
/// have.
void run_on_threads(unsigned count,
                    const std::function<void(unsigned, const std::atomic<bool>&)>& work);

/// For a thread that has had nothing to do `times` in a row: spins, then yields, then sleeps.
void idle_for_a_while(unsigned times);

}  // namespace simcheck::detail::parallel
