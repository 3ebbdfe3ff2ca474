# What release 1.0 promises. Later releases add files here, and never edit a `v1_` one.
simcheck_tests(frozen simcheck::simcheck $<TARGET_NAME_IF_EXISTS:simcheck::files>)
target_compile_definitions(frozen_tests PRIVATE
  SIMCHECK_DEFAULT_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/v1_corpus")

add_test(NAME frozen.samples COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/v1_samples.sh" $<TARGET_FILE:simcheck>)
add_test(NAME frozen.samples-1.1
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/v1_1_samples.sh" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
