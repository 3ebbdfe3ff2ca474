# A purely random search passes this model. `fuzz` does not, and nor does `check` as it learns.
add_executable(handshake handshake.cpp)
simcheck_configure(handshake)
target_link_libraries(handshake PRIVATE simcheck::main)
simcheck_add_fuzzer(handshake MODEL SOURCES handshake.cpp)
add_test(NAME example.handshake-learning COMMAND handshake check --seed 1 --runs 20000 --corpus "")
set_tests_properties(example.handshake-learning PROPERTIES PASS_REGULAR_EXPRESSION "\n10 steps")

if(SIMCHECK_FUZZ)
  add_test(NAME example.handshake COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test.sh"
    $<TARGET_FILE:handshake> $<TARGET_FILE:simcheck-fuzz-handshake>)
endif()
