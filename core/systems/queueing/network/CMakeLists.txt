find_package(Boost REQUIRED)
simcheck_library(queueing_network PUBLIC simcheck::kernel)
target_include_directories(simcheck_queueing_network SYSTEM PRIVATE ${Boost_INCLUDE_DIRS})
# Boost.Math is slow to compile and seldom changes.
set_source_files_properties(quantiles.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1
  SKIP_PRECOMPILE_HEADERS ON)
