if(NOT TARGET simcheck::files)
  return()
endif()

simcheck_plugin(log simcheck::files)
simcheck_tests(log log_plugin)
add_subdirectory(tickets)
add_subdirectory(native)
