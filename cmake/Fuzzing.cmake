# simcheck_add_fuzzer(NAME [MODEL] SOURCES file... [LINK library...] [DICTIONARY file] [CORPUS folder])
#
# The sources define LLVMFuzzerTestOneInput. Every build gets the program simcheck-replay-NAME and
# the test fuzz.NAME, which runs it on the corpus, by default corpus/fuzz/NAME. With SIMCHECK_FUZZ
# there is also the libFuzzer program simcheck-fuzz-NAME, which the `fuzz` command runs.
#
# With MODEL, the sources register the model NAME instead, or several under the name `models`. Its
# findings are kept as records, so it has the libFuzzer program alone.

option(SIMCHECK_FUZZ "Build the libFuzzer programs, with ASan and UBSan; needs clang" OFF)
if(SIMCHECK_FUZZ AND NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "SIMCHECK_FUZZ needs clang, as in -DCMAKE_CXX_COMPILER=clang++-19")
endif()

# Instruments a target and the libraries of this build that it links. Tests and other programs stay
# as they are, so one build serves both them and the fuzzers.
function(simcheck_instrument_for_fuzzing target flags)
  string(REGEX REPLACE "^\\$<(LINK_ONLY:|LINK_LIBRARY:[A-Z_]+,)(.*)>$" "\\2" target "${target}")
  if(NOT TARGET "${target}")
    return()
  endif()
  get_property(real_name TARGET ${target} PROPERTY ALIASED_TARGET)
  if(real_name)
    set(target ${real_name})
  endif()
  get_property(imported TARGET ${target} PROPERTY IMPORTED)
  get_property(seen GLOBAL PROPERTY SIMCHECK_INSTRUMENTED)
  # The harness's own branches would guide a fuzzer nowhere.
  if(imported OR target IN_LIST seen OR target MATCHES "^simcheck_(search|generate|fuzzing|simcheck|model_target)$")
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY SIMCHECK_INSTRUMENTED ${target})

  get_property(type TARGET ${target} PROPERTY TYPE)
  if(NOT type STREQUAL "INTERFACE_LIBRARY")
    target_compile_options(${target} PRIVATE
      -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
      ${flags})
    # Under a model, simcheck's own comparisons would crowd the model's out of libFuzzer's hints.
    if(flags AND target MATCHES "^simcheck_")
      target_compile_options(${target} PRIVATE -fno-sanitize-coverage=trace-cmp)
    endif()
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
  get_property(linked TARGET ${target} PROPERTY LINK_LIBRARIES)
  get_property(passed_on TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  foreach(library IN LISTS linked passed_on)
    simcheck_instrument_for_fuzzing("${library}" "${flags}")
  endforeach()
endfunction()

# Makes the libFuzzer program from sources and libraries.
function(simcheck_add_fuzz_program name flags)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LINK")
  add_executable(simcheck-fuzz-${name} ${arg_SOURCES})
  target_link_libraries(simcheck-fuzz-${name} PRIVATE ${arg_LINK})
  target_link_options(simcheck-fuzz-${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(simcheck-fuzz-${name} PROPERTIES LINKER_LANGUAGE CXX)
  # Deferred until every library has been defined. EVAL fixes the arguments now.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
    CALL simcheck_instrument_for_fuzzing [[simcheck-fuzz-${name}]] [[${flags}]])")
  if(NOT TARGET simcheck-fuzzers)
    add_custom_target(simcheck-fuzzers)
  endif()
  add_dependencies(simcheck-fuzzers simcheck-fuzz-${name})
endfunction()

function(simcheck_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MODEL" "DICTIONARY;CORPUS" "SOURCES;LINK")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR
      "simcheck_add_fuzzer(${name}): expected MODEL, SOURCES, LINK, DICTIONARY or CORPUS")
  endif()
  if(arg_MODEL)
    if(SIMCHECK_FUZZ)
      simcheck_add_fuzz_program(${name} -fno-sanitize-coverage=stack-depth,indirect-calls
        SOURCES ${arg_SOURCES} LINK ${arg_LINK} simcheck::model_target simcheck::simcheck)
      # For sources that use SIMCHECK_TEST.
      target_link_libraries(simcheck-fuzz-${name} PRIVATE $<TARGET_NAME_IF_EXISTS:GTest::gtest>)
    endif()
    return()
  endif()

  if(NOT arg_CORPUS)
    set(arg_CORPUS "${PROJECT_SOURCE_DIR}/corpus/fuzz/${name}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_CORPUS)

  set(code simcheck_fuzz_${name})
  add_library(${code} OBJECT ${arg_SOURCES})
  target_link_libraries(${code} PUBLIC ${arg_LINK})
  if(PROJECT_NAME STREQUAL "simcheck")
    simcheck_configure(${code})
    if(NOT SIMCHECK_FUZZ)
      simcheck_optimise_lightly(${code})
    endif()
  endif()

  # An object library's files go only to those who name it themselves, so LINK is given again.
  add_executable(simcheck-replay-${name} $<TARGET_OBJECTS:${code}>)
  target_link_libraries(simcheck-replay-${name} PRIVATE ${code} ${arg_LINK} simcheck::replayer)
  add_test(NAME fuzz.${name} COMMAND simcheck-replay-${name} "${arg_CORPUS}")
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz SKIP_RETURN_CODE 77)

  if(NOT SIMCHECK_FUZZ)
    return()
  endif()
  simcheck_add_fuzz_program(${name} "" SOURCES $<TARGET_OBJECTS:${code}> LINK ${code} ${arg_LINK})
  if(arg_DICTIONARY)
    cmake_path(ABSOLUTE_PATH arg_DICTIONARY)
    file(GENERATE OUTPUT "$<TARGET_FILE:simcheck-fuzz-${name}>.dict" INPUT "${arg_DICTIONARY}")
  endif()
endfunction()
