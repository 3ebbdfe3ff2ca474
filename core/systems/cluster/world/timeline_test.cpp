#include <gtest/gtest.h>

#include <map>
#include <set>
#include <tuple>

#include <simcheck/core/systems/cluster/world/timeline.hpp>

namespace simcheck::detail::world {
namespace {

TEST(Timeline, AgreesWithASortedSetAtEveryScaleOfTime) {
  using Key = std::tuple<Ticks, std::uint32_t, Slot>;
  for (const int bits : {1, 4, 9, 20, 40, 62}) {
    Random random(bits);
    Timeline timeline;
    std::set<Key> sorted;
    std::map<Slot, Key> keys;
    Ticks now = 0;
    for (std::uint32_t serial = 1; serial < 4000; ++serial) {
      // Most steps take the first slot, as a run does. The others move or remove any.
      const bool takes_first = !sorted.empty() && random.below(3) == 0;
      const auto slot = takes_first ? timeline.first()
                                    : static_cast<Slot>(random.below(serial < 1000 ? 64 : 200));
      if (takes_first) now = timeline.first_time().ticks / (bits > 40 ? 4 : 1);
      if (const auto old = keys.extract(slot)) sorted.erase(old.mapped());
      if (takes_first || random.below(4) == 0) {
        timeline.erase(slot);
      } else {
        const Ticks time = std::max<Ticks>(now + random.between(-2, Ticks{1} << bits), 0);
        timeline.put(slot, {time}, serial);
        sorted.insert(keys[slot] = {time, serial, slot});
      }
      ASSERT_EQ(timeline.empty(), sorted.empty());
      if (serial % 64 == 0) timeline.verify();
      if (sorted.empty() || random.below(2) == 0) continue;
      ASSERT_EQ(timeline.first(), std::get<2>(*sorted.begin())) << bits << " bits, " << serial;
      ASSERT_EQ(timeline.first_time().ticks, std::get<0>(*sorted.begin()));
    }
    timeline.clear();
    EXPECT_EQ(timeline.first_time(), Instant::never());
  }
}

}  // namespace
}  // namespace simcheck::detail::world
