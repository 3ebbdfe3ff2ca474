simcheck_library(parallel PUBLIC simcheck::kernel)
simcheck_tests(parallel simcheck::parallel)
