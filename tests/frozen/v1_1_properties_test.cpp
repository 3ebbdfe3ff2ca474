// Properties and generators, as release 1.1 promises them. Each property is a test of its own.

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <set>
#include <string_view>

#include <simcheck/adapters.hpp>
#include <simcheck/property.hpp>

namespace v1_1_properties {

class Celsius {
 public:
  explicit Celsius(double degrees) : degrees_(degrees) {}
  [[nodiscard]] double degrees() const { return degrees_; }

 private:
  double degrees_;
};

}  // namespace v1_1_properties

template <>
struct simcheck::Arbitrary<v1_1_properties::Celsius> {
  static auto generator() {
    return gen::construct<v1_1_properties::Celsius>(gen::between(-273.15, 1e4));
  }
};

namespace v1_1_properties {

namespace gen = simcheck::gen;
using simcheck::Step;

struct Reading {
  std::string place;
  Celsius temperature;
};

SIMCHECK_PROPERTY("v1_1-returns-bool", [](const Reading& reading) {
  return reading.temperature.degrees() >= -273.15;
}).summary("A class is described from outside");

SIMCHECK_PROPERTY("v1_1-expects", [](const std::vector<int>& numbers, std::string_view text) {
  simcheck::assume(numbers.size() != 3);
  EXPECT_NE(numbers.size(), 3U) << text;
});

SIMCHECK_PROPERTY("v1_1-generators", [](Step& step) {
  using namespace std::chrono_literals;
  const auto digit = gen::between(0, 9);
  const int size = step.draw("size", gen::between(1, 4));
  EXPECT_EQ(std::ssize(step.draw("vector", gen::vector_of(gen::any<bool>(), size, size))), size);
  EXPECT_EQ(std::ssize(step.draw("set", gen::set_of(digit, size, size))), size);
  EXPECT_LE(step.draw("map", gen::map_of(digit, gen::text())).size(), 10U);
  EXPECT_FALSE(step.draw("deque", gen::container_of<std::deque<int>>(digit, 1)).empty());
  EXPECT_LE(step.draw("array", gen::array_of<2>(digit))[1], 9);
  EXPECT_EQ(step.draw("pair", gen::pair_of(digit, gen::just('x'))).second, 'x');
  EXPECT_LE(std::get<0>(step.draw("tuple", gen::tuple_of(gen::between(1ms, 2s)))), 2s);
  EXPECT_LE(step.draw("optional", gen::optional_of(digit)).value_or(0), 9);
  EXPECT_EQ(step.draw("one-of", gen::one_of(gen::just(5), gen::element_of({10, 15}))) % 5, 0);
  EXPECT_EQ(step.draw("text", gen::text("01", 1, 8)).find_first_not_of("01"), std::string::npos);
  EXPECT_EQ(step.draw("bytes", gen::bytes(2, 2)).size(), 2U);
  EXPECT_EQ(step.draw("even", gen::map(digit, [](int n) { return 2 * n; })) % 2, 0);
  EXPECT_EQ(step.draw("odd", gen::filter(digit, [](int n) { return n % 2 == 1; })) % 2, 1);
  EXPECT_GE(step.draw("above", gen::flat_map(digit, [](int n) { return gen::between(n + 1, 20); })),
            1);

  const simcheck::Gen<std::string> nested =
      gen::recursive(gen::just(std::string("x")), [](const simcheck::Gen<std::string>& inner) {
        return gen::map(inner, [](const std::string& text) { return '(' + text + ')'; });
      });
  const std::string brackets = step.draw("nested", nested);
  step.equal("balanced", std::ranges::count(brackets, '('), std::ranges::count(brackets, ')'));
});

struct Keys : simcheck::Stateful {
  Keys() {
    command("insert", [this](Step& step) {
      step.sometimes("a-key-comes-again", !keys.insert(step.draw("key", gen::text(16, 16))).second);
    });
  }
  [[nodiscard]] std::uint64_t max_steps() const { return 5; }

  std::set<std::string> keys;
};
SIMCHECK_TEST(Keys, "v1_1-draws-in-a-command");

struct Marked {
  struct Plan {
    double share = 0.5;
    int anything = 0;
    SIMCHECK_FIELDS(range(share, 0.25, 0.75), any_value(anything))
  } plan;
  bool looked = false;

  void actions(simcheck::Actions& enabled) const {
    if (!looked) enabled.add("look");
  }
  void apply(const simcheck::Action& /*action*/, Step& step) {
    looked = true;
    step.always("in-range", plan.share >= 0.25 && plan.share <= 0.75);
    step.sometimes("negative", plan.anything < 0);
  }
};
SIMCHECK_TEST(Marked, "v1_1-marks");
SIMCHECK_TEST(Marked, "v1_1-shrunk-by-fields")
    .plans(simcheck::shrunk_by_fields([](std::uint64_t, int size) {
      return simcheck::to_value(Marked::Plan{0.5, -size});
    }));

}  // namespace v1_1_properties
