if(NOT TARGET simcheck::programs)
  return()
endif()

simcheck_plugin(redis simcheck::programs)
simcheck_optimise_lightly(redis_plugin)
