#pragma once

#include <cstdint>

#include <simcheck/core/systems/parallel/actor_id.hpp>

namespace simcheck::detail::parallel::optimistic {

/// Which worker owns which actor. Each has a run of founders, since neighbours tend to talk;
/// descendants are spread by their numbers, which are hashes.
class Partition {
 public:
  Partition(std::uint64_t founders, unsigned workers)
      : founders_(founders),
        workers_(workers),
        scale_(founders > 0 ? ((std::uint64_t{workers} << precision) / founders) : 0) {}

  [[nodiscard]] unsigned owner(ActorId actor) const {
    if (actor.is_descendant()) return static_cast<unsigned>(actor.number() % workers_);
    return static_cast<unsigned>((((2 * actor.number()) + 1) * scale_) >> (precision + 1));
  }

  /// A worker's founders run from its own first up to the next worker's.
  [[nodiscard]] std::uint64_t first_founder(unsigned worker) const {
    std::uint64_t number = founders_ * worker / workers_;
    while (number > 0 && owner(ActorId(number - 1)) >= worker) --number;
    while (number < founders_ && owner(ActorId(number)) < worker) ++number;
    return number;
  }

 private:
  static constexpr int precision = 48;  // Multiplying by a fraction is faster than dividing.

  std::uint64_t founders_;
  unsigned workers_;
  std::uint64_t scale_;
};

}  // namespace simcheck::detail::parallel::optimistic
