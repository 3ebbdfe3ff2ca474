simcheck_library(generate PUBLIC simcheck::kernel)
