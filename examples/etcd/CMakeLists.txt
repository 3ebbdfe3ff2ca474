if(NOT TARGET simcheck::programs)
  return()
endif()

simcheck_plugin(etcd simcheck::programs simcheck::history)
simcheck_optimise_lightly(etcd_plugin)
