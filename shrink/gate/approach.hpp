#pragma once

#include <cstddef>
#include <functional>

#include <simcheck/core/kernel/base/hash.hpp>

// The two searches that many passes make.
namespace simcheck::detail::shrink::gate {

/// Moves a number from `from` toward `target`, as far as `accepts` allows, and returns where it
/// ends. It finds the nearest value if acceptance is monotonic, and tries the few nearest in case
/// it is not. It asks at most 70 times.
base::Int128 approach(base::Int128 from, base::Int128 target,
                      const std::function<bool(base::Int128)>& accepts);

/// Calls `attempt(begin, end)` on ranges of a sequence: the whole of it, then halves, quarters and
/// so on down to single items, each length from the back. `size` is asked anew after each.
void for_each_chunk(const std::function<std::size_t()>& size,
                    const std::function<void(std::size_t, std::size_t)>& attempt);

}  // namespace simcheck::detail::shrink::gate
