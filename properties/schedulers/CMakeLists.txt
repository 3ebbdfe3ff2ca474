simcheck_library(schedulers PUBLIC simcheck::kernel PRIVATE simcheck::scheduling)
