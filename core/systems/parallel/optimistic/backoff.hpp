#pragma once

namespace simcheck::detail::parallel::optimistic {

/// For a thread that has had nothing to do `times` in a row: spins, then yields, then sleeps.
void back_off(unsigned times);

}  // namespace simcheck::detail::parallel::optimistic
