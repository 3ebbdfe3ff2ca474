# Parsing the standard library, the kernel's headers and GoogleTest would take a third of a cold
# build, so each is done once. -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON does without.

# The flags of simcheck_configure must be the same here as in the targets that use the result.
function(simcheck_add_precompiled name library)
  set(source "${PROJECT_BINARY_DIR}/${name}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL "${source}")
  simcheck_configure(${name})
  target_link_libraries(${name} PRIVATE fmt::fmt ${library})
  target_precompile_headers(${name} PRIVATE
    <algorithm> <chrono> <cmath> <deque> <filesystem> <map> <set> <unordered_map> <variant>
    <fmt/ranges.h> ${ARGN})
  # File by file, each source must include for itself what it uses of ours.
  if(SIMCHECK_UNITY)
    target_precompile_headers(${name} PRIVATE <simcheck/simcheck.hpp>)
  endif()
endfunction()

# Only our own build has them: in a user's, other targets' flags are not ours to know.
if(SIMCHECK_DEVELOP)
  # A fuzzing build instruments only some libraries, and clang shares no header across that line.
  if(NOT SIMCHECK_FUZZ)
    simcheck_add_precompiled(simcheck_precompiled Threads::Threads)
  endif()
  simcheck_add_precompiled(simcheck_precompiled_for_tests GTest::gmock <gmock/gmock.h>)
  if(SIMCHECK_SANITIZE)
    target_compile_options(simcheck_precompiled_for_tests PRIVATE ${SIMCHECK_TEST_OPTIMISATION})
  endif()
endif()

function(simcheck_reuse_headers target precompiled)
  if(TARGET ${precompiled})
    target_precompile_headers(${target} REUSE_FROM ${precompiled})
  endif()
endfunction()
