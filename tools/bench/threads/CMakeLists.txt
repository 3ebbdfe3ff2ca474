if(NOT TARGET simcheck::threads)
  return()
endif()

# One workload in three builds: under simcheck, on native threads, and under ThreadSanitizer.
add_executable(bench-threads EXCLUDE_FROM_ALL workload.cpp)
simcheck_use_threads(bench-threads MAIN)

add_executable(bench-threads-native EXCLUDE_FROM_ALL workload.cpp)
target_link_libraries(bench-threads-native PRIVATE Threads::Threads)

add_executable(bench-threads-tsan EXCLUDE_FROM_ALL workload.cpp)
target_compile_options(bench-threads-tsan PRIVATE -fsanitize=thread -g)
target_link_options(bench-threads-tsan PRIVATE -fsanitize=thread)
