#include <bit>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/cluster/world/timeline.hpp>

namespace simcheck::detail::world {

[[gnu::noinline, gnu::flatten]] void Timeline::put_in_wheel(Slot slot, Instant time,
                                                            std::uint32_t serial) {
  if (!wheel_) [[unlikely]] {
    wheel_.emplace();
    while (count_ > 0) wheel_->put(sorted_[--count_]);
    held_ = 0;
  }
  wheel_->put({time.ticks, serial, slot});
}

void Timeline::clear() {
  wheel_.reset();
  count_ = 0;
  held_ = 0;
}

void Timeline::verify() const {
  if (wheel_) wheel_->verify();
  SIMCHECK_ASSERT(count_ == static_cast<std::size_t>(std::popcount(held_)));
  for (std::size_t position = 0; position < count_; ++position) {
    SIMCHECK_ASSERT(holds(sorted_[position].slot));
    SIMCHECK_ASSERT(position == 0 || !(sorted_[position - 1] < sorted_[position]));
  }
}

}  // namespace simcheck::detail::world
