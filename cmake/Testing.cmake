# simcheck_add_test(NAME SOURCES file... [LINK library...] [CORPUS folder])
#
# Makes a GoogleTest program that also takes simcheck's commands, and shows its tests to ctest. The
# corpus is by default the project's folder `corpus`. GTest::gtest must have been found.
function(simcheck_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CORPUS" "SOURCES;LINK")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "simcheck_add_test(${name}): expected SOURCES, LINK or CORPUS")
  endif()
  if(NOT TARGET GTest::gtest)
    message(FATAL_ERROR "simcheck_add_test(${name}): call find_package(GTest REQUIRED) first")
  endif()
  if(NOT arg_CORPUS)
    set(arg_CORPUS "${PROJECT_SOURCE_DIR}/corpus")
  endif()
  cmake_path(ABSOLUTE_PATH arg_CORPUS)

  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK} simcheck::gtest_main GTest::gtest)
  target_compile_definitions(${name} PRIVATE "SIMCHECK_DEFAULT_CORPUS=\"${arg_CORPUS}\"")

  # ctest keeps its list of tests until the program changes, but a new record is a new test too. So
  # a script deletes that list before ctest looks for it.
  set(forget "${CMAKE_CURRENT_BINARY_DIR}/${name}_forget.cmake")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${forget}")
  include(GoogleTest)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

  # CMake has changed how it names the list, but it always starts as the script that reads it does.
  get_property(scripts DIRECTORY PROPERTY TEST_INCLUDE_FILES)
  list(GET scripts -1 reader)
  string(REGEX REPLACE "_include\\.cmake$" "" stem "${reader}")
  string(REGEX REPLACE "[][*]" "?" stem "${stem}")
  file(WRITE "${forget}" "file(GLOB lists [==[${stem}*_tests*.cmake]==])
    file(REMOVE \${lists} [==[${forget}.none]==])\n")
endfunction()
