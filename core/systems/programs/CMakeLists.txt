if(NOT TARGET simcheck::linux)
  return()
endif()

simcheck_library(programs PUBLIC simcheck::linux simcheck::cluster simcheck::tasks)
# The time goes to the real kernel, in switching between the tracer and its tracees.
simcheck_optimise_lightly(simcheck_programs)

if(SIMCHECK_DEVELOP)
  add_subdirectory(probe)
  simcheck_tests(programs simcheck::programs)
  add_dependencies(programs_tests probe probe-static)
  target_compile_definitions(programs_tests PRIVATE SIMCHECK_BINARY_DIR="${PROJECT_BINARY_DIR}")
endif()
