// Models that use GoogleTest's own features within their steps.

#include <gmock/gmock.h>

#include <csignal>
#include <cstdlib>
#include <memory>
#include <random>

#include <simcheck/gtest.hpp>

namespace {

using namespace simcheck;

struct ThreeSteps {
  void actions(Actions& enabled) const {
    if (steps < 3) enabled.add("go");
  }

  int steps = 0;
};

struct Skips : ThreeSteps {
  void apply(const Action& /*action*/, Step& /*step*/) {
    ++steps;
    GTEST_SKIP() << "no backend";
  }
};
SIMCHECK_TEST(Skips, "skips");

struct Fails : ThreeSteps {
  void apply(const Action& /*action*/, Step& /*step*/) { ASSERT_LT(++steps, 2); }
};
SIMCHECK_TEST(Fails, "fails");

struct Dies : ThreeSteps {
  void apply(const Action& /*action*/, Step& /*step*/) {
    if (++steps == 1) {
      EXPECT_EXIT(std::abort(), testing::KilledBySignal(SIGABRT), "");
    }
  }
};
SIMCHECK_TEST(Dies, "dies");

struct Survives : ThreeSteps {
  void apply(const Action& /*action*/, Step& /*step*/) { EXPECT_DEATH(++steps, ""); }
};
SIMCHECK_TEST(Survives, "survives");

struct Sink {
  MOCK_METHOD(void, flush, ());
};

struct ExpectsOneFlush : ThreeSteps {
  ExpectsOneFlush() { EXPECT_CALL(*sink, flush()); }

  std::shared_ptr<Sink> sink = std::make_shared<Sink>();
};

/// Every whole run flushes once, as the mock expects.
struct Mocked : ExpectsOneFlush {
  void apply(const Action& /*action*/, Step& /*step*/) {
    if (++steps == 3) sink->flush();
  }
};
SIMCHECK_TEST(Mocked, "mocked");

struct Unmet : ExpectsOneFlush {
  void apply(const Action& /*action*/, Step& /*step*/) { ++steps; }
};
SIMCHECK_TEST(Unmet, "unmet");

const unsigned salt = std::random_device()() % 32;

struct Salted {
  void actions(Actions& enabled) const { enabled.add("insert"); }
  void apply(const Action& /*action*/, Step& step) { EXPECT_NE(step.integer("key", 0, 31), salt); }
  [[nodiscard]] static std::uint64_t max_steps() { return 1; }
};
SIMCHECK_TEST(Salted, "salted");

TEST(PlainDeathTest, DoesNotDie) { EXPECT_DEATH(ADD_FAILURE(), ""); }

}  // namespace
