cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

# A project in C alone still links our libraries.
if(NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()

# simcheck_use_threads(TARGET [MAIN])
#
# Compiles the target so that simcheck sees its atomic operations and its accesses to memory, and
# links the program with simcheck's own threads, clocks and allocator. The target may be a library.
# With MAIN, the program's own main() becomes the model `main`, and the program takes simcheck's
# commands. See docs/guides/threads.md.
function(simcheck_use_threads target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MAIN" "" "")
  set(call "simcheck_use_threads(${target})")
  if(NOT TARGET ${target} OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call}: expected an existing target, and then MAIN or nothing")
  endif()
  if(NOT TARGET simcheck::threads_runtime)
    message(FATAL_ERROR "${call}: this simcheck was built with a sanitizer or without g++'s "
      "libbacktrace.a, so it cannot test real threads")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  if(imported OR type STREQUAL INTERFACE_LIBRARY)
    message(FATAL_ERROR "${call}: this target compiles nothing; name those that use it")
  endif()
  if(arg_MAIN AND NOT type STREQUAL EXECUTABLE)
    message(FATAL_ERROR "${call}: MAIN is for an executable")
  endif()
  simcheck_instrument(${target})
  # The target may get more options and libraries after this call.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL simcheck_refuse_sanitizers [[${target}]])
    cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL simcheck_order_libraries [[${target}]])")

  # Properties are set directly, since target_link_libraries allows one signature for each target.
  if(arg_MAIN)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES simcheck::threads_whole_program)
  elseif(type STREQUAL EXECUTABLE)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES
      simcheck::threads_runtime simcheck::threads_models)
  else()
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
      "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:simcheck::threads_runtime>")
  endif()
endfunction()

function(simcheck_refuse_sanitizers target)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  set(flags "")
  foreach(kind C_FLAGS CXX_FLAGS EXE_LINKER_FLAGS)
    string(APPEND flags " ${CMAKE_${kind}} ${CMAKE_${kind}_${config}}")
  endforeach()
  foreach(property LINK_OPTIONS LINK_FLAGS LINK_LIBRARIES)
    get_target_property(value ${target} ${property})
    string(APPEND flags " ${value}")
  endforeach()
  if(flags MATCHES "-fsanitize=[a-z,-]*(thread|address|memory|leak)")
    message(FATAL_ERROR "simcheck_use_threads(${target}): the target is linked with "
      "${CMAKE_MATCH_0}. simcheck replaces the runtime of ThreadSanitizer and of the other "
      "sanitizers, and finds races and uses after free itself, so remove that flag.")
  endif()
endfunction()

# Of several copies of an inline function, the linker keeps the first. The user's instrumented
# libraries must therefore come before ours, or the count of a shared_ptr might change unseen.
function(simcheck_order_libraries program)
  set(first "")
  set(seen "")
  get_property(direct TARGET ${program} PROPERTY LINK_LIBRARIES)
  get_property(type TARGET ${program} PROPERTY TYPE)
  set(waiting ${direct})
  while(waiting AND type STREQUAL EXECUTABLE)
    list(POP_FRONT waiting library)
    if(NOT TARGET "${library}" OR library IN_LIST seen OR library MATCHES "^simcheck::")
      continue()
    endif()
    list(APPEND seen ${library})
    get_property(instrumented TARGET ${library} PROPERTY SIMCHECK_INSTRUMENTED)
    get_property(kind TARGET ${library} PROPERTY TYPE)
    if(instrumented AND kind STREQUAL STATIC_LIBRARY)
      list(APPEND first "$<TARGET_FILE:${library}>")
    endif()
    get_property(more TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(TRANSFORM more REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
    list(APPEND waiting ${more})
  endwhile()
  if(first)
    set_property(TARGET ${program} PROPERTY LINK_LIBRARIES ${first} ${direct})
  endif()
endfunction()

function(simcheck_instrument target)
  # clang does not tell its instrumentation that a compare-and-swap is weak, so macros do.
  set(weak_swaps "${CMAKE_BINARY_DIR}/simcheck_weak_swaps.h")
  file(CONFIGURE OUTPUT "${weak_swaps}" CONTENT [[
#pragma clang system_header
#ifdef __cplusplus
extern "C"
#endif
int simcheck_swap_fails_spuriously(void);
#define __atomic_compare_exchange(p, e, d, weak, s, f) ((weak) && simcheck_swap_fails_spuriously() \
  ? (__atomic_load(p, e, f), !1) : __atomic_compare_exchange(p, e, d, 0, s, f))
#define __atomic_compare_exchange_n(p, e, d, weak, s, f) ((weak) && simcheck_swap_fails_spuriously() \
  ? (*(e) = __atomic_load_n(p, f), !1) : __atomic_compare_exchange_n(p, e, d, 0, s, f))
#define __c11_atomic_compare_exchange_weak(p, e, d, s, f) (simcheck_swap_fails_spuriously() \
  ? (*(e) = __c11_atomic_load(p, f), !1) : __c11_atomic_compare_exchange_strong(p, e, d, s, f))
]])
  set(clang "$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>")
  set(gnu "$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>")
  target_compile_options(${target} PRIVATE
    -fsanitize=thread
    # Reports need source lines, and frames that have not been replaced by their last callee.
    -fno-optimize-sibling-calls "$<${gnu}:-g>" "$<${clang}:-gdwarf-4>"
    # A test whose assertions are compiled out would pass for no reason.
    -UNDEBUG -U_FORTIFY_SOURCE
    # pthread_cleanup_push then runs its handlers by unwinding, in C too.
    "$<$<COMPILE_LANGUAGE:C>:-fexceptions>"
    "$<${gnu}:-Wno-tsan>" "$<${clang}:-include${weak_swaps}>")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # Otherwise clang leaves atomic operations on 16 bytes to libatomic, where they are not seen.
    target_compile_options(${target} PRIVATE "$<${clang}:-mcx16>")
  endif()
  target_compile_definitions(${target} PRIVATE SIMCHECK_USE_THREADS)
  # Link-time optimisation would instrument at the link, where the flag is not given.
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF SIMCHECK_INSTRUMENTED ON)
endfunction()

# For simcheck's own build: a library that only simcheck_use_threads links. tools/threads has it
# installed, once simcheck::simcheck has been put together from the others.
function(simcheck_threads_library name)
  simcheck_library(${name} ${ARGN})
  get_property(libraries GLOBAL PROPERTY SIMCHECK_LIBRARIES)
  list(REMOVE_ITEM libraries ${name})
  set_property(GLOBAL PROPERTY SIMCHECK_LIBRARIES ${libraries})
endfunction()

cmake_policy(POP)
