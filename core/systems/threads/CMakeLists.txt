# The runtime replaces the allocator and the sanitizers' own hooks, so it cannot be built with them.
if(SIMCHECK_SANITIZE OR SIMCHECK_FUZZ)
  return()
endif()

# Source lines come from the libbacktrace that g++ ships. clang finds the library, but not its header.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a
  OUTPUT_VARIABLE backtrace OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS "${backtrace}")
  message(STATUS "simcheck: libbacktrace.a was not found, so real threads cannot be tested")
  return()
endif()
cmake_path(REPLACE_FILENAME backtrace include OUTPUT_VARIABLE backtrace_headers)
configure_file("${backtrace_headers}/backtrace.h" backtrace/backtrace.h COPYONLY)

simcheck_threads_library(threads PUBLIC simcheck::kernel simcheck::scheduling
  PRIVATE backtrace Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(simcheck_threads SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/backtrace")
add_subdirectory(interposers)
