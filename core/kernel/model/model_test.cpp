#include <gmock/gmock.h>

#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <queue>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/model/typed_instance.hpp>

namespace simcheck::detail::model {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The message with which `equal` fails, or "equal".
template <class Left, class Right>
std::string compared(const Left& left, const Right& right) {
  Tally tally;
  Judgement judgement(tally);
  EXPECT_EQ(fields::equal(left, right), fields::equal(right, left));
  return Check(judgement).equal("same", left, right) ? "equal" : judgement.failure->message;
}

template <class Left, class Right>
bool same(const Left& left, const Right& right) {
  return compared(left, right) == "equal";
}

struct Basket {
  std::vector<int> items;
  int visits = 0;
  SIMCHECK_FIELDS(multiset(items), bookkeeping(visits))
};

struct Angle {
  int degrees = 0;
  bool operator==(const Angle& other) const { return (degrees - other.degrees) % 360 == 0; }
  SIMCHECK_FIELDS(degrees)
};

TEST(Equal, AgreesWithTheOperator) {
  EXPECT_FALSE(same(std::optional<int>(), 0));
  EXPECT_FALSE(same(std::optional<std::string>(), std::string()));
  EXPECT_TRUE(same(std::optional(5), 5L));
  EXPECT_TRUE(same(std::optional<int>(), std::nullopt));
  EXPECT_TRUE(same(1s, 1000ms));
  EXPECT_FALSE(same(std::vector{1s}, std::vector{1ms}));
  EXPECT_TRUE(same(std::vector{0.0}, std::vector{-0.0}));
  EXPECT_FALSE(same(std::vector{std::nan("")}, std::vector{std::nan("")}));
  EXPECT_TRUE(same("text", std::string("text")));
  EXPECT_TRUE(same(std::vector{Angle{10}}, std::list{Angle{370}}));
  EXPECT_FALSE(same(std::variant<int, long>(1), std::variant<int, long>(1L)));
}

TEST(Equal, ComparesNumbersByTheirValues) {
  EXPECT_FALSE(same(-1, std::numeric_limits<unsigned>::max()));
  EXPECT_FALSE(same(std::vector<std::int8_t>{-1}, std::vector<std::uint8_t>{255}));
  EXPECT_TRUE(same(2, 2.0));
}

TEST(Equal, GoesElementByElementAcrossKindsOfContainer) {
  EXPECT_TRUE(same(std::vector{1, 2, 3}, std::deque<long>{1, 2, 3}));
  EXPECT_FALSE(same(std::vector{1, 2, 3}, std::deque{1, 3, 2}));
  EXPECT_FALSE(same(std::vector{1, 2}, std::array{1, 2, 3}));
  EXPECT_TRUE(same(std::vector{true, false}, std::array{true, false}));
  EXPECT_TRUE(same(std::queue<int>({1, 2}), std::vector{1, 2}));
  EXPECT_TRUE(same(std::set{1, 2}, std::set<int, std::greater<>>{1, 2}));
  EXPECT_TRUE(
      same(std::map<int, int>{{1, 2}, {3, 4}}, std::unordered_map<long, int>{{1, 2}, {3, 4}}));
  EXPECT_FALSE(same(std::map<int, int>{{1, 2}}, std::unordered_map<int, int>{{1, 3}}));
  EXPECT_FALSE(same(std::unordered_multiset{1, 1, 2}, std::vector{1, 2, 2}));
  EXPECT_TRUE(same(std::make_unique<int>(4), std::make_shared<long>(4)));
}

TEST(Equal, FollowsTheMarksOfAFieldList) {
  EXPECT_TRUE(same(Basket{{1, 2}, 7}, Basket{{2, 1}, 8}));
  EXPECT_FALSE(same(Basket{{1, 1}}, Basket{{1, 2}}));
}

TEST(Equal, NamesTheTypesOfValuesThatPrintAlike) {
  EXPECT_EQ(compared(1, 2), "expected: 1\nactual:   2");
  EXPECT_THAT(compared(1s, 1ms), HasSubstr("actual:   1 as std::chrono::duration"));
}

struct Idle {
  void actions(Actions& /*enabled*/) const {}
  void apply(const Action& /*action*/, Step& /*step*/) {}
};

class Unrelated final : public Idle {
 public:
  static constexpr int max_steps = 3;
  using declare = int;
  int start = 0;
  std::function<void(int)> watch;
  [[nodiscard]] bool check(int number) const { return number > 0 && done; }
  auto finish(int /*times*/, auto call) { return call(); }
  [[nodiscard]] Ticks now() const { return start; }

 private:
  bool done = false;
};

struct WithHelpers : Idle {
  void declare(Check& /*check*/) const {}
  auto check(auto& check) const { check.always("holds", true); }
  void finish(Check& check) { finish(check, 1); }
  void finish(Check& /*check*/, int /*item*/) {}
};

TEST(Hooks, MembersThatOnlyShareANameAreLeftAlone) {
  EXPECT_THAT(model_type<Unrelated>().hooks, IsEmpty());
  EXPECT_THAT(model_type<WithHelpers>().hooks, ElementsAre("declare", "check", "finish"));
}

TEST(Tally, KnowsWhatWasDeclaredAndNeverStated) {
  Tally tally;
  for (const bool states : {false, true}) {
    Judgement judgement(tally);
    Check check(judgement);
    check.declare(PropertyKind::always, "first");
    check.declare(PropertyKind::always, "second");
    check.declare(PropertyKind::eventually, "goal");
    EXPECT_FALSE(tally.states_properties);
    if (!states) continue;
    check.always("other", true);
    check.always("second", true);
  }
  EXPECT_TRUE(tally.states_properties);
  EXPECT_THAT(tally.never_stated(PropertyKind::always), ElementsAre(Word("first")));
  EXPECT_THAT(tally.never_stated(PropertyKind::eventually), ElementsAre(Word("goal")));
}

TEST(Misuse, OfAnActionOrAWordIsAnError) {
  const Action action("send", NodeId{0}, "ping");
  EXPECT_TRUE(action[2].empty());
  EXPECT_THROW(action[3], std::out_of_range);
  EXPECT_THROW(action[4], std::out_of_range);
  EXPECT_THROW(static_cast<void>(action[2].number()), std::logic_error);
  EXPECT_THROW(static_cast<void>(action[1].number()), std::logic_error);
  EXPECT_THROW(static_cast<void>(action[1].node()), std::logic_error);
  EXPECT_THROW(Actions()[0], std::out_of_range);
  EXPECT_EQ(Word("-42").number(), -42);
  EXPECT_EQ(Word("n3").node(), NodeId{2});
}

TEST(AssertionDeathTest, BlamesSimcheckAndExitsWithNoVerdict) {
  const std::vector<int> empty;
  EXPECT_EXIT(SIMCHECK_ASSERT(!empty.empty()), testing::ExitedWithCode(1),
              "internal error: .*!empty.empty.*a bug in simcheck");
}

}  // namespace
}  // namespace simcheck::detail::model
