#pragma once

#include <cstdint>
#include <limits>
#include <utility>

#include <simcheck/core/kernel/model/step.hpp>

namespace simcheck {

/// A uniform random bit generator whose draws are the running step's choices, so that they are
/// searched, recorded and shrunk. Drawing outside a run throws std::logic_error.
class RandomBits {
 public:
  using result_type = std::uint32_t;

  RandomBits() = default;
  /// The seed is ignored. It is taken so that this can stand in for a standard engine.
  explicit RandomBits(std::uint64_t /*seed*/) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() {
    Step& step = Step::current();
    if (std::exchange(step_, step.number()) != step.number()) draws_ = 0;
    // The shrinker makes every choice 0, and on a constant stream a distribution that rejects some
    // draws would never return. So the simplest stream is one that looks random.
    const std::uint64_t mask = detail::base::scramble(++draws_);
    return static_cast<result_type>(mask ^
                                    static_cast<std::uint64_t>(step.integer("random", 0, max())));
  }

  SIMCHECK_FIELDS(bookkeeping(step_), bookkeeping(draws_))

 private:
  std::uint32_t step_ = 0;
  std::uint32_t draws_ = 0;  // In that step.
};

}  // namespace simcheck
