simcheck_library(disk PUBLIC simcheck::kernel)
simcheck_tests(disk simcheck::disk)
