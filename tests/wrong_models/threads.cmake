if(TARGET simcheck::threads)
  add_executable(wrong-threads threads_programs.cpp)
  target_link_libraries(wrong-threads PRIVATE simcheck::main)
  target_compile_options(wrong-threads PRIVATE -O0)
  simcheck_use_threads(wrong-threads)

  add_executable(wrong-without-main "${PROJECT_SOURCE_DIR}/examples/threads/philosophers.cpp")
  simcheck_use_threads(wrong-without-main)
endif()
