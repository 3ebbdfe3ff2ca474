if(NOT TARGET simcheck::programs)
  return()
endif()

simcheck_plugin(programs simcheck::programs)
simcheck_optimise_lightly(programs_plugin)
add_subdirectory(ledger)

simcheck_tests(ledger programs_plugin)
target_compile_definitions(ledger_tests PRIVATE SIMCHECK_BINARY_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(ledger_tests ledger-server)
if(TARGET ledger-asio-server)
  add_dependencies(ledger_tests ledger-asio-server)
endif()
