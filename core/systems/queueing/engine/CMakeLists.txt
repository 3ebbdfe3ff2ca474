simcheck_library(queueing_engine PUBLIC simcheck::queueing_network)
