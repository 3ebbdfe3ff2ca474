find_library(LEVELDB_LIBRARY leveldb)
find_path(LEVELDB_INCLUDE_DIR leveldb/db.h)
if(NOT LEVELDB_LIBRARY OR NOT LEVELDB_INCLUDE_DIR)
  message(STATUS "The leveldb example is left out: it needs LevelDB (libleveldb-dev)")
  return()
endif()
if(NOT TARGET simcheck::files OR NOT TARGET simcheck::threads_runtime)
  return()
endif()

# Real threads need a program of their own, since their runtime replaces the allocator.
simcheck_command_program(simcheck-leveldb simcheck::files "${LEVELDB_LIBRARY}")
target_sources(simcheck-leveldb PRIVATE model.cpp)
target_include_directories(simcheck-leveldb SYSTEM PRIVATE "${LEVELDB_INCLUDE_DIR}")
simcheck_use_threads(simcheck-leveldb)
simcheck_optimise_lightly(simcheck-leveldb)

add_test(NAME example.leveldb COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test.sh" $<TARGET_FILE:simcheck-leveldb>)
