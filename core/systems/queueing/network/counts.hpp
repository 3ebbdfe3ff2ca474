#pragma once

#include <cstdint>

namespace simcheck::queueing {

/// What has become of a class's jobs at a node since time 0, warm-up included.
struct Counts {
  std::uint64_t arrivals = 0;  // Refused ones included.
  std::uint64_t completions = 0;
  std::uint64_t dropped = 0;
  std::uint64_t balked = 0;
  std::uint64_t reneged = 0;
  std::uint64_t removed = 0;  // By signals.
};

}  // namespace simcheck::queueing
