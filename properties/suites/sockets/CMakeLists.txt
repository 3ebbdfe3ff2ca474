if(TARGET simcheck::linux)
  simcheck_tests(sockets simcheck::linux simcheck::search)
endif()
