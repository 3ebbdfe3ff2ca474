#include <simcheck/parallel.hpp>

// Universes that must not compile, each under its own macro.
namespace {

struct Idle {
  using Actor = int;
  using Signal = int;

  [[nodiscard]] simcheck::Instant horizon() const { return {1}; }
  void start(simcheck::Genesis<Idle>& /*genesis*/) const {}
  void receive(simcheck::Event<Idle>& /*event*/) const {}

#ifdef UNIVERSE_FINISH_WITHOUT_CENSUS
  void finish(simcheck::Check& check) const { check.always("never", false); }
#endif
#ifdef UNIVERSE_FINISH_NOT_CONST
  void finish(const simcheck::Census<Idle>& /*census*/, simcheck::Check& check) {
    check.always("never", false);
  }
#endif
#ifdef UNIVERSE_CHECK
  void check(simcheck::Check& check) const { check.always("never", false); }
#endif
};

SIMCHECK_UNIVERSE(Idle, "idle");

}  // namespace
