simcheck_library(adapters PUBLIC simcheck::kernel)
