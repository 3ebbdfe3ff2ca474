# The tester's own test: small wrong models and misuses that no command may pass.
#
# Each area has a script NAME.sh of rows, which is the test wrong.NAME; rows.sh says how to write
# one. If there is a NAME.cpp, its models and the commands make the program wrong-NAME. A NAME.cmake
# may link more to that program, or add others.
file(GLOB scripts CONFIGURE_DEPENDS *.sh)
list(FILTER scripts EXCLUDE REGEX "/rows\\.sh$")
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp")
    simcheck_command_program(wrong-${name})
    target_sources(wrong-${name} PRIVATE ${name}.cpp)
    # These models take a few steps each, so optimising them would only slow the build.
    target_compile_options(wrong-${name} PRIVATE -O0)
  endif()
  add_test(NAME wrong.${name} COMMAND "${script}" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  set_tests_properties(wrong.${name} PROPERTIES LABELS wrong_models TIMEOUT 300 SKIP_RETURN_CODE 77)
  include("${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake" OPTIONAL)
endforeach()
