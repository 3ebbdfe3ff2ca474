// Properties and plans that are wrong only for awkward values, and misuses of generators.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include <simcheck/property.hpp>

namespace wrong_values {

namespace gen = simcheck::gen;
using simcheck::Step;

SIMCHECK_PROPERTY("small", [](Step& step, const std::vector<int>& extra) {
  const int size = step.draw("size", gen::between(1, 100));
  const auto items = step.draw("items", gen::vector_of(gen::between(0, 1000), size, size));
  simcheck::assume(extra.size() != 3);
  step.always("small", std::ranges::max(items) < 900, "{}", items.size());
});

SIMCHECK_PROPERTY("zero-divisor",
                  [](Step& step) { return step.integer("divisor", INT32_MIN, INT32_MAX) != 0; });

SIMCHECK_PROPERTY("short-body", [](Step& step) {
  const auto length = step.integer("length", 0, INT32_MAX);
  return length == 0 || length > 100;
});

SIMCHECK_PROPERTY("one-pair", [](Step& step, bool flag) {
  return !flag || step.draw("n", gen::between(1, 50)) != 37;
});

SIMCHECK_PROPERTY("few-values",
                  [](Step& step, bool) { return step.draw("n", gen::between(1, 50)) > 0; });

SIMCHECK_PROPERTY("too-many-values",
                  [](std::uint64_t number) { return number != 0x1234'5678'9abc; });

SIMCHECK_PROPERTY("aborts", [](const std::string& text) {
  if (text.size() > 2) std::abort();
});

SIMCHECK_PROPERTY("aborts-in-map", [](Step& step) {
  step.draw("halves", gen::vector_of(gen::map(gen::between(0, 1000), [](int number) {
              if (number > 500) std::abort();
              return number / 2;
            })));
});

SIMCHECK_PROPERTY("throws-in-map", [](Step& step) {
  step.draw("digit", gen::map(gen::text("0x", 1, 5),
                              [](const std::string& text) { return std::stoi(text); }));
});

SIMCHECK_PROPERTY("mapped", [](Step& step) {
  return step.draw("square", gen::map(gen::between(0, 99), [](int n) { return n * n; })) < 50;
});

SIMCHECK_PROPERTY("assumes-too-much", [](int number) { simcheck::assume(number == 0); });

SIMCHECK_PROPERTY("filters-too-much", [](Step& step) {
  step.draw("n", gen::filter(gen::any<int>(), [](int number) { return number == 123'456; }));
});

SIMCHECK_PROPERTY("set-too-large",
                  [](Step& step) { step.draw("digits", gen::set_of(gen::between(0, 3), 5)); });

SIMCHECK_PROPERTY("empty-range", [](Step& step) { step.draw("n", gen::between(9, 1)); });

struct NotFinite {
  struct Plan {
    double x = 0;
    SIMCHECK_FIELDS(any_value(x))
  } plan;
  void actions(simcheck::Actions& /*enabled*/) const {}
  void apply(const simcheck::Action& /*action*/, Step& /*step*/) {}
  void check(simcheck::Check& check) const {
    check.always("no-payload",
                 !std::isnan(plan.x) || (std::bit_cast<std::uint64_t>(plan.x) & 0xfff) == 0);
  }
};
SIMCHECK_MODEL(NotFinite, "nan-payload");

}  // namespace wrong_values
