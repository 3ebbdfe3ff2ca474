#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/core/kernel/base/random.hpp>

namespace simcheck::detail::model {

/// Picks the integers of one random run. Uniform picks from a wide range would never reach the
/// values at which bugs gather, so it favours zero, small numbers, the bounds, powers of two, and
/// numbers equal or near to those that it picked earlier.
class Sampler {
 public:
  /// A range with no more values than this beyond its first is sampled uniformly: a thousand runs
  /// try each value, and each pair of equal values, many times over.
  static constexpr std::uint64_t narrow = 32;

  /// The answer to `Step::integer`.
  std::int64_t answer(Random& random, std::int64_t low, std::int64_t high) {
    if (static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) <= narrow) {
      return random.between(low, high);
    }
    return static_cast<std::int64_t>(taped(low, high, integer(random, low, high)));
  }

  /// The bounds are those of a signed or an unsigned 64-bit integer.
  base::Int128 integer(Random& random, base::Int128 low, base::Int128 high);

  /// Decides anew which kinds of number this run favours, as when a filter refuses them.
  void change_mix() { mix_ = Mix::undecided; }

  /// From now on values are read from a fuzzer's bytes, each as it would lie in memory, so that the
  /// operands of comparisons can be found and replaced there. Values picked after the tape's end
  /// are appended to it. The tape must outlive the run.
  void follow(std::string& tape) { tape_ = &tape; }
  [[nodiscard]] bool has_tape() const { return tape_ != nullptr; }

  /// The tape's next value in the range, or `picked` if it has no more.
  base::Int128 taped(base::Int128 low, base::Int128 high, base::Int128 picked) {
    return has_tape() ? exchange_with_tape(low, high, picked) : picked;
  }

  /// Where generators keep what this run has drawn. Empty until its first draw.
  std::shared_ptr<void>& memory_of_draws() { return memory_of_draws_; }

 private:
  /// Some bugs need every number to be small, or every number large, so runs differ in their mix.
  enum class Mix : std::uint8_t { undecided, varied, small, uniform };

  base::Int128 favoured(Random& random, base::Int128 low, base::Int128 high) const;
  base::Int128 exchange_with_tape(base::Int128 low, base::Int128 high, base::Int128 picked);

  Mix mix_ = Mix::undecided;
  std::array<std::uint64_t, 16> earlier_{};  // The latest picks, in a ring.
  std::size_t picks_ = 0;
  std::string* tape_ = nullptr;
  std::size_t tape_used_ = 0;
  std::shared_ptr<void> memory_of_draws_;
};

}  // namespace simcheck::detail::model
