# The targets that simcheck_use_threads links.
if(NOT TARGET simcheck::threads)
  return()
endif()

function(simcheck_link_only name)
  add_library(simcheck_${name} INTERFACE)
  add_library(simcheck::${name} ALIAS simcheck_${name})
  # An old program keeps its own language standard and its own include folders.
  list(TRANSFORM ARGN REPLACE ".+" "$<LINK_ONLY:\\0>")
  target_link_libraries(simcheck_${name} INTERFACE ${ARGN})
endfunction()

# Only shared libraries refer to most interposers. Global variables have fixed addresses, so that a
# replay orders pointers as the search did.
simcheck_link_only(threads_runtime "$<LINK_LIBRARY:WHOLE_ARCHIVE,simcheck::threads_interposers>")
target_link_libraries(simcheck_threads_runtime INTERFACE
  -no-pie -Wl,--wrap=memcpy -Wl,--wrap=memmove -Wl,--wrap=memset -Wl,--wrap=memcmp
  -Wl,--wrap=strlen -Wl,--wrap=strcpy -Wl,--wrap=backtrace_open -Wl,--wrap=backtrace_qsort)

simcheck_threads_library(threads_main PRIVATE simcheck::threads_models)
simcheck_link_only(threads_whole_program "$<LINK_LIBRARY:WHOLE_ARCHIVE,simcheck::threads_main>"
  "${SIMCHECK_COMMANDS}" simcheck::threads_runtime)

set_property(GLOBAL APPEND PROPERTY SIMCHECK_LIBRARIES threads threads_interposers threads_models
  threads_main threads_runtime threads_whole_program)
