cmake_minimum_required(VERSION 3.25)
project(simcheck VERSION 1.1.0 LANGUAGES CXX
  DESCRIPTION "Property-based fuzzing and model checking for C++20")

option(SIMCHECK_DEVELOP "Build simcheck's own models, examples and tests" ${PROJECT_IS_TOP_LEVEL})
option(SIMCHECK_WERROR "Treat warnings as errors" OFF)
option(SIMCHECK_UNITY "Compile each module as one unit, which makes a cold build much faster" ON)
set(SIMCHECK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)
include(cmake/Precompiled.cmake)
include(cmake/Fuzzing.cmake)
include(cmake/Testing.cmake)
include(cmake/Threads.cmake)

simcheck_add_modules(core/* core/systems/* shrink properties/* tools/viewer tools/commands tools/main tools/threads)
if(SIMCHECK_DEVELOP)
  simcheck_add_modules(properties/suites/* examples/* fuzz/* tools/* tools/commands/* tools/bench/*
    tests/*)
  simcheck_add_program()
elseif(TARGET simcheck::programs)
  # The one model of ours that users run as it is. It is built only when it is asked for.
  simcheck_command_program(simcheck-programs simcheck::programs)
  target_sources(simcheck-programs PRIVATE examples/programs/programs.cpp)
  set_target_properties(simcheck-programs PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()
