simcheck_command_program(round-trip)
target_sources(round-trip PRIVATE round_trip.cpp)
simcheck_reuse_headers(round-trip simcheck_precompiled)

add_test(NAME example.round-trip COMMAND round-trip check round-trip --seed 1 --corpus "")
set_tests_properties(example.round-trip PROPERTIES
  PASS_REGULAR_EXPRESSION "batch={entries=\\[{id=128 name=\"\"}\\]}")
add_test(NAME example.compact COMMAND round-trip check compact --seed 1 --corpus "")
