# The numbers and structures of the calls are those of x86-64.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(STATUS "The simulated Linux is left out: it needs Linux on x86-64")
  return()
endif()

simcheck_library(linux PUBLIC simcheck::disk)
simcheck_optimise_lightly(simcheck_linux)

# The names of the calls come from the kernel's own header.
find_file(SIMCHECK_SYSTEM_CALL_HEADER asm/unistd_64.h REQUIRED)
file(STRINGS "${SIMCHECK_SYSTEM_CALL_HEADER}" calls REGEX "^#define __NR_[a-z0-9_]+ [0-9]+$")
list(TRANSFORM calls REPLACE "^#define __NR_(.+) (.+)$" "{\\2, \"\\1\"},")
list(JOIN calls "\n" calls)
file(CONFIGURE OUTPUT generated/call_names.inc CONTENT "${calls}\n")
target_include_directories(simcheck_linux PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
