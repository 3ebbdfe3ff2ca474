#pragma once

#include <chrono>

namespace simcheck::detail::process {

/// Real time, for budgets and reports. It never reaches a run.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace simcheck::detail::process
