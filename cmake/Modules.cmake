# A library is a folder with a CMakeLists.txt that calls the functions below. Its sources are the
# *.cpp files in it and in its subfolders, and its tests are the *_test.cpp files there.

# Headers sit beside their sources, yet are included as <simcheck/core/...>.
set(SIMCHECK_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${SIMCHECK_INCLUDE_DIR}/simcheck")
foreach(layer core shrink properties tools fuzz examples)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${layer}" "${SIMCHECK_INCLUDE_DIR}/simcheck/${layer}" SYMBOLIC)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  # -O3 takes longer to compile and measures no faster.
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()

# Adds every module that matches the patterns and is not there yet.
function(simcheck_add_modules)
  foreach(pattern IN LISTS ARGN)
    file(GLOB lists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${pattern}/CMakeLists.txt")
    foreach(list IN LISTS lists)
      get_filename_component(folder "${list}" DIRECTORY)
      get_directory_property(added SUBDIRECTORIES)
      if(NOT folder IN_LIST added)
        add_subdirectory("${folder}")
      endif()
    endforeach()
  endforeach()
endfunction()

# The settings that all our own targets share.
function(simcheck_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    "$<BUILD_INTERFACE:${SIMCHECK_INCLUDE_DIR}>"
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF
    UNITY_BUILD ${SIMCHECK_UNITY}
    UNITY_BUILD_BATCH_SIZE 0
    COMPILE_WARNING_AS_ERROR ${SIMCHECK_WERROR})
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-missing-field-initializers
    -Wno-sign-conversion
    # A fused multiply-add rounds differently, and results must not depend on the compiler.
    -ffp-contract=off
    # g++ 12 sees these in correct uses of std::string and std::optional.
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-subobject-linkage>"
    # clang 19 sees one within libstdc++ 12's std::stable_sort.
    "$<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>")
  if(SIMCHECK_SANITIZE)
    target_compile_options(${target} PUBLIC
      -fsanitize=${SIMCHECK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${SIMCHECK_SANITIZE})
  endif()
endfunction()

# For code in which no search spends its time. It takes g++ a third less to compile.
function(simcheck_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O1>)
  # With the sanitizers, any optimising takes clang three times as long.
  if(SIMCHECK_FUZZ)
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()

# The files that match in this folder and below. A subfolder is left out if it has a CMakeLists.txt
# of its own, or if it is named `refused`, since that holds code which must not compile.
function(simcheck_find_files result pattern)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${pattern}")
  file(GLOB_RECURSE lists RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
  list(TRANSFORM lists REPLACE "CMakeLists.txt$" "")
  foreach(folder IN LISTS lists ITEMS "(.*/)?refused/")
    list(FILTER files EXCLUDE REGEX "^${folder}")
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

function(simcheck_find_sources result)
  simcheck_find_files(sources *.cpp)
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Commands register themselves, so nothing refers to their object files.
set(SIMCHECK_COMMANDS "$<LINK_LIBRARY:WHOLE_ARCHIVE,simcheck::commands>")

# simcheck_command_program(NAME PLUGIN...) is simcheck::main with no library but those in use.
function(simcheck_command_program name)
  add_executable(${name} "${PROJECT_SOURCE_DIR}/tools/main/main.cpp")
  simcheck_configure(${name})
  target_link_libraries(${name} PRIVATE ${ARGN} "${SIMCHECK_COMMANDS}")
endfunction()

# simcheck_library(NAME [PUBLIC ...] [PRIVATE ...]) makes the library simcheck::NAME.
function(simcheck_library name)
  simcheck_find_sources(sources)
  add_library(simcheck_${name} STATIC ${sources})
  add_library(simcheck::${name} ALIAS simcheck_${name})
  simcheck_configure(simcheck_${name})
  simcheck_reuse_headers(simcheck_${name} simcheck_precompiled)
  target_link_libraries(simcheck_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY SIMCHECK_LIBRARIES ${name})
endfunction()

# simcheck_plugin(NAME LIBRARY...) is for models and commands, which register themselves. They join
# the simcheck program, and simcheck-NAME is a program with them alone, which is quicker to build.
# Tests link NAME_plugin.
function(simcheck_plugin name)
  simcheck_find_sources(sources)
  add_library(${name}_plugin OBJECT ${sources})
  simcheck_configure(${name}_plugin)
  simcheck_reuse_headers(${name}_plugin simcheck_precompiled)
  target_link_libraries(${name}_plugin PUBLIC simcheck::search ${ARGN})
  set_property(GLOBAL APPEND PROPERTY SIMCHECK_PLUGINS ${name}_plugin)

  simcheck_command_program(simcheck-${name} ${name}_plugin)
  set_target_properties(simcheck-${name} PROPERTIES EXCLUDE_FROM_ALL ON)
endfunction()

# Tests are mostly assertions, which are slow to optimise and gain nothing from it.
if(SIMCHECK_SANITIZE)
  set(SIMCHECK_TEST_OPTIMISATION -O0)
else()
  set(SIMCHECK_TEST_OPTIMISATION $<$<NOT:$<CONFIG:Debug>>:-Og>)
endif()

# simcheck_tests(NAME LIBRARY...) makes the program NAME_tests, whose tests have the label NAME.
function(simcheck_tests name)
  if(NOT SIMCHECK_DEVELOP)
    return()
  endif()
  simcheck_find_files(sources *_test.cpp)
  add_executable(${name}_tests ${sources})
  simcheck_configure(${name}_tests)
  simcheck_reuse_headers(${name}_tests simcheck_precompiled_for_tests)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name}_tests PRIVATE SIMCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name}_tests PRIVATE ${SIMCHECK_TEST_OPTIMISATION})
  gtest_discover_tests(${name}_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${name} TIMEOUT 600 ENVIRONMENT SIMCHECK_SEED=1)
endfunction()

# A test that a source with this macro defined does not compile, and that one error says why.
function(simcheck_expect_refusal source macro message)
  if(NOT SIMCHECK_DEVELOP)
    return()
  endif()
  set(command "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only -D${macro} "-I${SIMCHECK_INCLUDE_DIR}"
    "-I${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
  add_test(NAME refused.${macro} COMMAND "${CMAKE_COMMAND}" "-DMESSAGE=${message}"
    "-DCOMMAND=${command}" -P "${PROJECT_SOURCE_DIR}/cmake/ExpectRefusal.cmake")
endfunction()

# An example with a real bug is a program of its own, built as a user would build theirs. Its test
# is that a search shrinks the failure of that property to that many steps.
function(simcheck_failing_example name source property steps)
  add_executable(${name} ${source})
  simcheck_configure(${name})
  simcheck_reuse_headers(${name} simcheck_precompiled)
  target_link_libraries(${name} PRIVATE simcheck::main)
  add_test(NAME example.${name} COMMAND ${name} check --seed 1 --corpus "")
  set_tests_properties(example.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "FAILED ${property}\n.*\n${steps} steps[ ,:]")
endfunction()

# The commands linked with our models, exactly as a user's program is with theirs.
function(simcheck_add_program)
  get_property(plugins GLOBAL PROPERTY SIMCHECK_PLUGINS)
  simcheck_command_program(simcheck ${plugins})
  add_custom_command(TARGET simcheck POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink simcheck "$<TARGET_FILE_DIR:simcheck>/simlab")
endfunction()
