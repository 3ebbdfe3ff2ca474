if(TARGET simcheck::threads)
  simcheck_threads_library(threads_models PUBLIC simcheck::threads simcheck::search)
endif()
