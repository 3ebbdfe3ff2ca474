#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <deque>
#include <forward_list>
#include <queue>
#include <unordered_map>
#include <utility>

#include <simcheck/properties/generate/plans.hpp>
#include <simcheck/properties/generate/trials.hpp>

namespace {

class Money {
 public:
  explicit Money(int cents) : cents_(cents) {}
  [[nodiscard]] int cents() const { return cents_; }

 private:
  int cents_;
};

}  // namespace

template <>
struct simcheck::Arbitrary<Money> {
  static auto generator() { return gen::construct<Money>(gen::between(5, 500)); }
};

namespace simcheck::detail::generate::trials {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

enum Status { unknown = 0, ok = 200, not_found = 404, broken = -1 };
enum class Level : std::uint8_t { low, very_high = 200 };

struct Node {
  int key;
  std::vector<Node> children;
};

struct Point {
  short x;
  short y;
};

struct Labelled : Point {
  std::optional<bool> flag;
};

struct Listed {
  int count = 0;
  double share = 0;
  int untouched = 7;
  SIMCHECK_FIELDS(range(count, 3, 5), range(share, 0.25, 0.75), fixed(untouched))
};

struct Everything {
  Status status;
  Level level;
  std::byte byte;
  float real;
  std::string text;
  std::optional<std::optional<int>> maybe;
  std::variant<std::monostate, Point, std::string> either;
  std::tuple<char, std::uint64_t> tuple;
  std::chrono::milliseconds time;
  std::unique_ptr<Node> tree;
  std::unordered_map<std::string, Money> prices;
  std::forward_list<bool> bits;
  std::queue<Labelled> queue;
  std::complex<double> complex;
  Listed listed;
  char name[3];  // NOLINT(modernize-avoid-c-arrays)
};

const auto always = [](const auto& /*value*/) { return true; };

TEST(Generators, TheSimplestValueOfAPlainStructShowsItsMembersByName) {
  EXPECT_EQ(smallest(gen::any<Everything>(), always),
            "x={status=unknown level=low byte=0 real=0 text=\"\" maybe=nil either=monostate{} "
            "tuple=[0 0] time=0 tree=nil prices=[] bits=[] queue=[] complex=[0 0] "
            "listed={count=3 share=0.25} name=[0 0 0]}");
}

TEST(Generators, EveryValueSurvivesItsRecordsText) {
  std::string seen;
  const model::ModelType& type =
      property_against(gen::any<Everything>(), [&](const Everything& value) {
        seen = text::to_text(shown(value));
        return value.listed.untouched != 7;
      });
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const run::Record record = run_seed(type, seed).record;
    const std::string generated = std::exchange(seen, {});
    const run::Outcome again = run::replay(type, codec::read_record(codec::write_record(record)));
    ASSERT_TRUE(again.exact && !again.record.failure) << choices_of(record);
    ASSERT_EQ(seen, generated);
  }
}

TEST(Generators, AwkwardNumbersAreFoundAndShrunk) {
  const auto integer = [](bool (*is_wanted)(std::int64_t)) {
    return smallest(gen::any<std::int64_t>(), is_wanted);
  };
  EXPECT_EQ(integer([](std::int64_t n) { return n == INT64_MIN; }), "x=-9223372036854775808");
  EXPECT_EQ(
      integer([](std::int64_t n) { return n > 100 && std::has_single_bit(std::uint64_t(n) + 1); }),
      "x=127");
  EXPECT_EQ(integer([](std::int64_t n) { return base::Int128(double(n)) != n; }),
            "x=9007199254740993");

  const auto real = [](bool (*is_wanted)(double)) {
    return smallest(gen::any<double>(), is_wanted);
  };
  EXPECT_EQ(real([](double x) { return std::isnan(x); }), "x=nan");
  EXPECT_EQ(real([](double x) { return std::isinf(x) && x < 0; }), "x=-inf");
  EXPECT_EQ(real([](double x) { return x == 0 && std::signbit(x); }), "x=-0");
  EXPECT_EQ(real([](double x) { return std::fpclassify(x) == FP_SUBNORMAL; }), "x=1e-308");
  EXPECT_EQ(real([](double x) { return std::isfinite(x) && x != std::floor(x); }), "x=0.1");
  EXPECT_EQ(smallest(gen::between(0.0F, 1.0F), [](float x) { return x > 0.75F && x < 1; }),
            "x=0.8");
}

TEST(Generators, AwkwardTextIsFoundAndShrunk) {
  const auto text = [](const Gen<std::string>& texts, bool (*is_wanted)(const std::string&)) {
    return smallest(texts, is_wanted);
  };
  const auto any = gen::any<std::string>();
  EXPECT_EQ(text(any, [](const std::string& s) { return s.find('\0') != s.npos; }), R"(x="\x00")");
  EXPECT_EQ(text(any, [](const std::string& s) { return !s.empty() && (s[0] & 0x80) != 0; }),
            R"(x="\x80")");
  EXPECT_EQ(text(any, [](const std::string& s) { return s.size() > 255; }),
            "x=" + std::string(256, 'a'));
  EXPECT_EQ(text(gen::text(1, 1), [](const std::string& s) { return s.size() == 4; }),
            "x=\U00010000");
  EXPECT_EQ(text(gen::text("éx", 2, 9), [](const std::string& s) { return s.ends_with('x'); }),
            "x=éx");
}

TEST(Generators, ALaterValueRepeatsAnEarlierOne) {
  const auto keys = gen::pair_of(gen::text(12, 20), gen::text(12, 20));
  EXPECT_EQ(
      smallest(keys,
               [](const auto& two) { return two.first == two.second && two.first[0] != 'a'; }),
      "x=[baaaaaaaaaaa baaaaaaaaaaa]");
}

TEST(Generators, ShrinkingNeverLeavesTheGenerator) {
  const auto odd = gen::filter(gen::between(100, 199), [](int n) { return n % 2 == 1; });
  const auto ids =
      gen::flat_map(gen::between(2, 6), [=](int size) { return gen::set_of(odd, size, size); });
  EXPECT_EQ(smallest(ids,
                     [](const std::set<int>& set) {
                       EXPECT_THAT(set.size(), testing::AllOf(testing::Ge(2U), testing::Le(6U)));
                       for (const int id : set)
                         EXPECT_TRUE(id % 2 == 1 && id > 100 && id < 200) << id;
                       return set.size() > 2;
                     }),
            "x=[3 [101 103 105]]");
}

TEST(Generators, Combinators) {
  EXPECT_EQ(
      smallest(gen::map_of(gen::element_of({"red", "green"}), gen::between(1s, 2000ms), 2), always),
      "x=[[red 1000] [green 1000]]");
  EXPECT_EQ(smallest(gen::one_of(gen::between(0, 9), gen::between(-90, -10)),
                     [](int n) { return n < -20; }),
            "x=1{value=-21}");
  EXPECT_EQ(smallest(gen::bytes(1), [](const auto& bytes) { return bytes.back() > 127; }),
            "x=[128]");
  EXPECT_EQ(smallest(gen::any<Labelled>(),
                     [](const Labelled& point) { return !point.flag && point.y < 0; }),
            "x=[{x=0 y=-1} nil]");
}

int depth_of(const Node& node) {
  int depth = 0;
  for (const Node& child : node.children) depth = std::max(depth, depth_of(child));
  return depth + 1;
}

TEST(Generators, RecursiveValuesEndAndShrinkToASubtree) {
  const auto is_deep = [](const Node& node) { return depth_of(node) > 2; };
  EXPECT_EQ(smallest(gen::any<Node>(), is_deep),
            "x={key=0 children=[{key=0 children=[{key=0 children=[]}]}]}");
  const auto nodes = gen::recursive(gen::construct<Node>(gen::just(1)), [](const Gen<Node>& node) {
    return gen::construct<Node>(gen::just(2), gen::vector_of(node, 1, 3));
  });
  EXPECT_EQ(smallest(nodes, is_deep),
            "x=branch{key=2 children=[branch{key=2 children=[leaf{key=1}]}]}");
}

TEST(Generators, AnEmptyRangeIsAnError) {
  const auto error = [](const Gen<int>& generator) {
    return run_seed(property_against(generator, always), 0).record.failure.value().message;
  };
  const auto size = [](const auto& items) { return static_cast<int>(items.size()); };
  EXPECT_EQ(error(gen::between(5, 1)), "the generator of x has an empty range, from 5 to 1");
  EXPECT_THAT(error(gen::element_of(std::vector<int>())), HasSubstr("nothing to choose from"));
  EXPECT_THAT(error(gen::map(gen::text(3, 2), size)), HasSubstr("empty range of lengths"));
  EXPECT_THAT(error(gen::map(gen::text(""), size)), HasSubstr("empty alphabet"));
  EXPECT_THAT(error(gen::map(gen::between(0.0, std::nan("")), [](double) { return 0; })),
              HasSubstr("empty range"));
}

TEST(Records, AnEditedValueIsUsedAndEveryBitOfARealIsKept) {
  std::uint64_t bits = 0;
  const model::ModelType& type =
      property_against(gen::any<std::vector<double>>(), [&](const auto& reals) {
        bits = std::bit_cast<std::uint64_t>(reals.at(1));
        return false;
      });
  replay_text(type, "x=[1.5 -nan(0x123)]");
  EXPECT_EQ(bits, 0xfff0000000000123);
}

TEST(Records, AValueThatDoesNotFitIsMendedWithAWarning) {
  model::Tally tally;
  const run::Outcome outcome =
      replay_text(property_against(gen::vector_of(gen::between(1, 9)), always), "x=[3 oops 70]",
                  {.tally = &tally});
  EXPECT_EQ(choices_of(outcome.record), "x=[3 1 9]");
  EXPECT_THAT(show(tally.warnings), HasSubstr("expected a whole number from 1 to 9"));
}

TEST(Records, SurviveAnAddedDraw) {
  const run::Record record = run_seed(property_against(gen::between(1, 1000), always), 3).record;
  const auto with_more = [](Step& step, const Word* /*labels*/) {
    step.draw("added", gen::any<std::vector<Node>>());
    return step.draw("x", gen::between(1, 1000)) == 0;
  };
  const run::Outcome again = run::replay(make_property("law", "", 0, with_more).type, record);
  EXPECT_TRUE(again.exact);
  EXPECT_EQ(choices_of(again.record), "added=[] " + choices_of(record));
}

TEST(Properties, ParametersAreNamedFromTheSource) {
  EXPECT_THAT(parameter_names("[f(1)](Step& step, const std::map<int, int>& table, unsigned int, "
                              "const Batch, int n) {}",
                              5),
              testing::ElementsAre("step", "table", "argument3", "argument4", "n"));
  EXPECT_THAT(parameter_names("round_trips", 1), testing::ElementsAre("argument1"));
}

struct Marks {
  int divisor = 1;
  float share = 0.5;
  double any_real = 0;
  std::string any_text;
  int plain = 0;
  SIMCHECK_FIELDS(range(divisor, -1'000'000, 1'000'000), range(share, 0.25, 0.75),
                  any_value(any_real), any_value(any_text), plain)
};

TEST(Plans, MarkedFieldsGetAwkwardValuesAndUnmarkedOnesKeepTheirRange) {
  std::vector<Marks> plans(1000);
  for (std::size_t seed = 0; seed < plans.size(); ++seed) {
    from_value(generate_plan(fields::shape_of(Marks()), to_value(Marks()), seed, 100), plans[seed]);
  }
  const auto some = [&plans](bool (*holds)(const Marks&)) {
    return std::ranges::any_of(plans, holds);
  };
  EXPECT_TRUE(some([](const Marks& plan) { return plan.divisor == 0; }));
  EXPECT_TRUE(some([](const Marks& plan) { return plan.share == 0.75F; }));
  EXPECT_TRUE(some([](const Marks& plan) { return std::isnan(plan.any_real); }));
  EXPECT_TRUE(
      some([](const Marks& plan) { return plan.any_text.find('\0') != std::string::npos; }));
  EXPECT_FALSE(some([](const Marks& plan) { return plan.share < 0.25F || plan.share > 0.75F; }));
  EXPECT_FALSE(some([](const Marks& plan) { return plan.plain < 0 || plan.plain > 100; }));
}

}  // namespace
}  // namespace simcheck::detail::generate::trials
