if(NOT TARGET simcheck::threads)
  return()
endif()

# Each is built as a user would build theirs, so without our own warnings and unity builds.
function(simcheck_threads_example name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE simcheck::main)
  simcheck_use_threads(${name})
  # Debugging information and instrumentation make optimising slow, and these need little of it.
  target_compile_options(${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)
endfunction()

simcheck_threads_example(threads-pool job_pool_test.cpp)
simcheck_threads_example(threads-planted planted_bugs.cpp)

find_package(Boost QUIET)
find_library(leveldb_library leveldb)
if(Boost_FOUND AND leveldb_library)
  simcheck_threads_example(threads-libraries libraries.cpp)
  target_link_libraries(threads-libraries PRIVATE Boost::headers "${leveldb_library}")
endif()

add_executable(threads-philosophers philosophers.cpp)
simcheck_use_threads(threads-philosophers MAIN)

add_test(NAME example.threads COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test.sh" "${PROJECT_BINARY_DIR}")
