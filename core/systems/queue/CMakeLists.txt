simcheck_library(queue PUBLIC simcheck::kernel)
simcheck_tests(queue simcheck::queue simcheck::codec)
