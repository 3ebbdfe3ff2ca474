// Models whose failures are hard to bring back from the process in which they happen.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>
#include <string>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/simcheck.hpp>

namespace {

using namespace simcheck;

void spin_for(double seconds) {
  const std::clock_t start = std::clock();
  while (static_cast<double>(std::clock() - start) < seconds * CLOCKS_PER_SEC) continue;
}

/// Its second step misbehaves as the plan says.
struct Unruly {
  struct Plan {
    std::string how;
    SIMCHECK_FIELDS(fixed(how))
  };

  explicit Unruly(const Plan& plan) : how(plan.how) {}
  Unruly(const Unruly&) = delete;
  Unruly& operator=(const Unruly&) = delete;
  ~Unruly() {
    if (steps == 2 && how == "fail-then-abort-in-destructor") std::abort();
    if (steps == 2 && how == "fail-then-hang-in-destructor") ::pause();
  }

  void start(Step& step) {
    if (how == "abort-at-start" && step.integer("seat", 0, 9) == 7) std::abort();
  }

  void actions(Actions& enabled) const {
    if (steps < 2) enabled.add("go");
  }

  void apply(const Action& /*action*/, Step& step) {
    if (how == "slow-then-hang") spin_for(steps == 0 ? 0.08 : 1e9);
    if (++steps < 2) return;
    step.always("first", !how.starts_with("fail"));
    if (how == "fail-then-abort") std::abort();
    if (how == "exit") std::exit(0);
    if (how == "print") std::puts("a log line");
    if (how == "chdir") step.always("stays", ::chdir("..") != 0);
    SIMCHECK_ASSERT(how != "internal-error");
  }

  std::string how;
  int steps = 0;
};
SIMCHECK_MODEL(Unruly, "unruly");

/// Some hash tables draw such a salt as the program starts.
const unsigned salt = std::random_device()() % 32;

struct Salted {
  void actions(Actions& enabled) const { enabled.add("insert"); }
  void apply(const Action& /*action*/, Step& step) {
    step.always("bucket-works", step.integer("key", 0, 31) != salt);
  }
  [[nodiscard]] static std::uint64_t max_steps() { return 1; }
};
SIMCHECK_MODEL(Salted, "salted");

/// The record is long, so simcheck's own work on it takes far longer than any step.
struct Long {
  void actions(Actions& enabled) const { enabled.add("up"); }
  void apply(const Action& /*action*/, Step& step) { step.always("few", step.number() < 30'000); }
  [[nodiscard]] static std::uint64_t max_steps() { return 30'000; }
};
SIMCHECK_MODEL(Long, "long");

struct ManyChoices {
  void actions(Actions& enabled) const { enabled.add("write"); }
  void apply(const Action& /*action*/, Step& step) {
    for (int i = 0; i < 20'000; ++i) step.integer("byte", 1, 255);
    std::abort();
  }
};
SIMCHECK_MODEL(ManyChoices, "many-choices");

}  // namespace
