#pragma once

namespace simcheck::detail::base {

/// True while this thread runs code under test whose memory is watched, as it is under
/// `simcheck_use_threads`. Its allocations then last only until the end of the run.
inline constinit thread_local volatile bool in_code_under_test = false;

/// Opened by whatever the code under test can call that changes simcheck's own state. While it
/// lives, allocations outlast the run, and nothing is a scheduling point or a data race.
class HarnessScope {
 public:
  [[gnu::always_inline]] HarnessScope() : outer_(in_code_under_test) { enter(false); }
  HarnessScope(const HarnessScope&) = delete;
  HarnessScope& operator=(const HarnessScope&) = delete;
  [[gnu::always_inline]] ~HarnessScope() { enter(outer_); }

 private:
  /// Instrumented code must keep its memory accesses on their own side of the change.
  [[gnu::always_inline]] static void enter(bool code_under_test) {
#ifdef SIMCHECK_USE_THREADS
    asm volatile("" ::: "memory");
    in_code_under_test = code_under_test;
    asm volatile("" ::: "memory");
#else
    in_code_under_test = code_under_test;
#endif
  }

  bool outer_;
};

}  // namespace simcheck::detail::base
