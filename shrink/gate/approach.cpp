#include <algorithm>
#include <bit>

#include <simcheck/shrink/gate/approach.hpp>

namespace simcheck::detail::shrink::gate {

base::Int128 approach(base::Int128 from, base::Int128 target,
                      const std::function<bool(base::Int128)>& accepts) {
  // Most numbers in a minimal failure are 0, 1, 2 or 3, and this finds those at once.
  constexpr base::Int128 nearest_few = 4;
  const base::Int128 sign = from < target ? -1 : 1;
  base::Int128 good = (from - target) * sign;  // Distances from the target.
  base::Int128 bad = -1;
  while (bad + 1 < good) {
    const base::Int128 next = bad + 1 < nearest_few ? bad + 1 : bad + ((good - bad) / 2);
    (accepts(target + (sign * next)) ? good : bad) = next;
  }
  return target + (sign * good);
}

void for_each_chunk(const std::function<std::size_t()>& size,
                    const std::function<void(std::size_t, std::size_t)>& attempt) {
  if (size() > 1 && !std::has_single_bit(size())) attempt(0, size());
  for (std::size_t length = std::bit_floor(size()); length > 0; length /= 2) {
    for (std::size_t end = size(); end > 0;) {
      const std::size_t begin = end - std::min(end, length);
      attempt(begin, end);
      end = std::min(begin, size());
    }
  }
}

}  // namespace simcheck::detail::shrink::gate
