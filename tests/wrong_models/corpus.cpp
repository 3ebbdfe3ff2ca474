// A lost update, whose fix disables the very steps that showed it.

#include <cstdlib>

#include <simcheck/simcheck.hpp>

namespace {

using namespace simcheck;

struct Counter {
  void actions(Actions& enabled) const {
    if (readers < (is_fixed ? 1 : 2)) enabled.add("read");
    if (readers > 0) enabled.add("write");
  }

  void apply(const Action& action, Step& step) {
    readers += action.is("read") ? 1 : -1;
    if (action.is("read")) step.always("alone", readers == 1);
  }

  [[nodiscard]] static std::uint64_t max_steps() { return 10; }

  bool is_fixed = std::getenv("FIXED") != nullptr;
  int readers = 0;
};
SIMCHECK_MODEL(Counter, "counter");
SIMCHECK_MODEL(Counter, "z\u00e4hler");
SIMCHECK_MODEL(Counter, "z\u00fchler");

/// Correct code never comes to the statement of the property.
struct Unreachable {
  void actions(Actions& enabled) const { enabled.add("go"); }
  void apply(const Action& /*action*/, Step& step) {
    if (std::getenv("FIXED") == nullptr) step.fail("unreachable", "it was reached");
  }
  [[nodiscard]] static std::uint64_t max_steps() { return 1; }
};
SIMCHECK_MODEL(Unreachable, "unreachable");

/// What was once a deadlock becomes a livelock.
struct Waiter {
  void actions(Actions& enabled) const {
    if (std::getenv("FIXED") != nullptr) enabled.add("retry");
  }
  [[nodiscard]] std::optional<Action> calm() const {
    return std::getenv("FIXED") != nullptr ? std::optional(Action("retry")) : std::nullopt;
  }
  void apply(const Action& /*action*/, Step& /*step*/) {}
  void check(Check& check) const { check.eventually("served", false); }
};
SIMCHECK_MODEL(Waiter, "waiter");

}  // namespace
