#include <gtest/gtest.h>

#include <csignal>
#include <limits>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/ranks/local_ranks.hpp>

namespace simcheck::detail::ranks {
namespace {

using Texts = std::vector<std::string>;

/// Empty, short, or longer than MPI sends in one piece.
std::string parcel(unsigned from, unsigned to) {
  std::string bytes((from * 300'000) + to, static_cast<char>('a' + from + (3 * to)));
  return bytes;
}

void expect_exchange(Ranks& ranks) {
  Texts parcels;
  std::uint64_t bytes = 0;
  for (unsigned to = 0; to < ranks.size(); ++to) {
    parcels.push_back(parcel(ranks.rank(), to));
    if (to != ranks.rank()) bytes += parcels.back().size();
  }
  Texts incoming = {"left over"};
  ranks.exchange(std::vector<std::string_view>(parcels.begin(), parcels.end()), incoming);
  ASSERT_EQ(incoming.size(), ranks.size());
  for (unsigned from = 0; from < ranks.size(); ++from) {
    EXPECT_TRUE(incoming[from] == parcel(from, ranks.rank())) << "from " << from;
  }
  EXPECT_EQ(ranks.traffic().bytes, bytes);
  EXPECT_EQ(ranks.traffic().messages, ranks.size() - 1);
}

TEST(Ranks, ThreeExchangeGatherAndReduce) {
  test_on_local_ranks([] {
    struct sigaction before = {};
    struct sigaction after = {};
    sigaction(SIGSEGV, nullptr, &before);
    Ranks ranks = Ranks::join();
    sigaction(SIGSEGV, nullptr, &after);
    EXPECT_EQ(before.sa_handler, after.sa_handler);

    ASSERT_EQ(ranks.size(), 3U);
    expect_exchange(ranks);
    const Texts names = {"zero", "", std::string("t\0o", 3)};
    const std::string& mine = names[ranks.rank()];
    EXPECT_EQ(ranks.gather(mine), ranks.is_first() ? names : Texts());
    EXPECT_EQ(ranks.all_gather(mine), names);
    EXPECT_EQ(ranks.broadcast(mine, 2), names[2]);

    constexpr std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
    EXPECT_EQ(ranks.sum(ranks.rank() + 1), 6U);
    EXPECT_EQ(ranks.min(ranks.rank() == 1 ? 7 : most), 7U);
    EXPECT_EQ(ranks.max(ranks.rank() == 1 ? most : 7), most);
    EXPECT_TRUE(ranks.any(ranks.rank() == 2));
    EXPECT_FALSE(ranks.any(false));
  });
}

TEST(Ranks, OneAloneNeedsNoMpi) {
  Ranks ranks;
  expect_exchange(ranks);
  EXPECT_EQ(ranks.gather("mine"), Texts{"mine"});
  EXPECT_EQ(ranks.broadcast("mine"), "mine");
  EXPECT_EQ(ranks.sum(5), 5U);
}

TEST(Ranks, JoiningOutsideMpirunGivesOneRankOrSaysHowToGetMpi) {
  try {
    EXPECT_EQ(Ranks::join().size(), 1U);
    EXPECT_TRUE(has_mpi);
  } catch (const base::UsageError& error) {
    EXPECT_FALSE(has_mpi);
    EXPECT_NE(std::string(error.what()).find("libopenmpi-dev"), std::string::npos);
  }
}

}  // namespace
}  // namespace simcheck::detail::ranks
