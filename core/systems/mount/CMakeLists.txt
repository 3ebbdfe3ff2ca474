if(NOT TARGET simcheck::linux)
  return()
endif()

simcheck_library(files PUBLIC simcheck::disk PRIVATE simcheck::linux ${CMAKE_DL_LIBS})
simcheck_tests(mount simcheck::files)
