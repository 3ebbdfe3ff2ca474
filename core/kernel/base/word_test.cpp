#include <gtest/gtest.h>

#include <limits>

#include <simcheck/core/kernel/base/word.hpp>

namespace simcheck {
namespace {

TEST(Word, EqualSpellingsAreEqualHoweverTheyWereMade) {
  EXPECT_EQ(Word("n3"), Word(NodeId{2}));
  EXPECT_EQ(Word("client12"), Word("client", 12));
  EXPECT_EQ(Word::intern("-7"), Word(-7));
  EXPECT_EQ(Word::intern("0"), Word(0));
  EXPECT_NE(Word("n01"), Word("n1"));
  EXPECT_NE(Word("n0"), Word("n"));
}

TEST(Word, KeepsItsSpelling) {
  for (const char* text : {"deliver", "n0", "n01", "0", "-", "-0", "007", "18446744073709551615",
                           "18446744073709551616", "x18446744073709551615", "two words"}) {
    EXPECT_EQ(Word::intern(text).text(), text);
  }
  EXPECT_EQ(Word("phase1").text(), "phase1");
}

TEST(Word, GivesBackWhatItWasMadeFrom) {
  constexpr auto least = std::numeric_limits<std::int64_t>::min();
  constexpr auto most = std::numeric_limits<std::uint64_t>::max();
  EXPECT_EQ(Word(least).number<std::int64_t>(), least);
  EXPECT_EQ(Word(most).number<std::uint64_t>(), most);
  EXPECT_EQ(Word::intern("n9").node(), NodeId{8});
}

}  // namespace
}  // namespace simcheck
