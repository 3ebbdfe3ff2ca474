if(NOT TARGET simcheck::threads)
  return()
endif()

# Without optimisation they compile fastest, and the standard library's own frames are on the stack.
add_executable(threads-conformance conformance.cpp posix.cpp)
target_link_libraries(threads-conformance PRIVATE simcheck::main)
target_compile_options(threads-conformance PRIVATE -O0)
simcheck_use_threads(threads-conformance)
add_test(NAME threads.conformance
  COMMAND threads-conformance check --seed 1 --runs 200 --jobs 1 --corpus "")
add_test(NAME threads.conformance-with-baton
  COMMAND threads-conformance check --seed 1 --runs 3 --jobs 1 --corpus "")
set_tests_properties(threads.conformance-with-baton PROPERTIES ENVIRONMENT SIMCHECK_BATON=1)

add_executable(threads-gtest existing_tests.cpp)
target_link_libraries(threads-gtest PRIVATE simcheck::gtest_main GTest::gtest)
target_compile_options(threads-gtest PRIVATE -O0)
simcheck_use_threads(threads-gtest)
add_test(NAME threads.gtest COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/gtest.sh" $<TARGET_FILE:threads-gtest>)
