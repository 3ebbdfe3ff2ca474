simcheck_library(model_target PUBLIC simcheck::fuzzing)
