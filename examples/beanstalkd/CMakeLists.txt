if(NOT TARGET simcheck::programs)
  return()
endif()

simcheck_plugin(beanstalkd simcheck::programs)
simcheck_optimise_lightly(beanstalkd_plugin)
