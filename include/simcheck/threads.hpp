#pragma once

// Unmodified std::thread and pthread code under the search. See docs/guides/threads.md.

#include <simcheck/properties/threads/registration.hpp>
#include <simcheck/simcheck.hpp>

// In a GoogleTest program, a failed EXPECT must fail the run, whichever header came first.
#if __has_include(<gtest/gtest.h>) && \
    (defined(GTEST_TEST) || defined(GTEST_HAS_PTHREAD) || defined(SIMCHECK_DEFAULT_CORPUS))
#include <simcheck/properties/threads/gtest.hpp>
#define SIMCHECK_DETAIL_AS_TESTS \
  ::simcheck::detail::gtest::register_tests, SIMCHECK_DEFAULT_CORPUS, __FILE__, __LINE__
#else
#define SIMCHECK_DETAIL_AS_TESTS
#endif

#ifdef SIMCHECK_USE_THREADS
#define SIMCHECK_DETAIL_USES_THREADS true
#else
#define SIMCHECK_DETAIL_USES_THREADS false
#endif

/// Makes a model of a function that starts real threads, and in a GoogleTest program tests too.
/// ThreadOptions may follow the function, and the options of SIMCHECK_MODEL may follow the whole:
///
///     SIMCHECK_THREADS("pool-drains", [] { ... }, {.cpus = 2}).summary("No job is lost");
///
/// The parentheses are a call and not the macro's own. Compilers give all the code within a macro's
/// arguments one source line, and reports could not tell the function's lines apart.
#define SIMCHECK_THREADS                                                                           \
  static_assert(SIMCHECK_DETAIL_USES_THREADS,                                                      \
                "simcheck: SIMCHECK_THREADS needs simcheck_use_threads(TARGET) in the "            \
                "CMakeLists.txt of this file's target");                                           \
  [[maybe_unused]] static const ::simcheck::Registration SIMCHECK_DETAIL_UNIQUE(simcheck_model_) = \
      ::simcheck::detail::threads::Registrar {                                                     \
    SIMCHECK_DETAIL_AS_TESTS                                                                       \
  }
