simcheck_library(scheduling PUBLIC simcheck::kernel)
