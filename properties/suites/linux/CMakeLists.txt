if(TARGET simcheck::linux)
  simcheck_tests(linux_files simcheck::linux simcheck::search)
endif()
