# The three targets that users link.

function(simcheck_entry_point name)
  add_library(simcheck::${name} ALIAS simcheck_${name})
  set_property(GLOBAL APPEND PROPERTY SIMCHECK_LIBRARIES ${name})
endfunction()

# Every kind of model, and the searches.
add_library(simcheck_simcheck INTERFACE)
get_property(libraries GLOBAL PROPERTY SIMCHECK_LIBRARIES)
list(REMOVE_ITEM libraries commands files model_target replayer viewer)
list(TRANSFORM libraries PREPEND simcheck::)
target_link_libraries(simcheck_simcheck INTERFACE ${libraries})
simcheck_entry_point(simcheck)

# The same with the commands, and a `main` that runs them.
add_library(simcheck_main STATIC main.cpp)
simcheck_configure(simcheck_main)
target_link_libraries(simcheck_main PUBLIC simcheck::simcheck INTERFACE "${SIMCHECK_COMMANDS}")
simcheck_entry_point(main)

# The same for GoogleTest. It is source, so that it is compiled against the user's own GoogleTest.
add_library(simcheck_gtest_main INTERFACE)
target_sources(simcheck_gtest_main INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/gtest_main.cpp>"
  "$<INSTALL_INTERFACE:include/simcheck/tools/main/gtest_main.cpp>")
target_link_libraries(simcheck_gtest_main INTERFACE simcheck::simcheck "${SIMCHECK_COMMANDS}")
simcheck_entry_point(gtest_main)
