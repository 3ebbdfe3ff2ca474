add_subdirectory(network)
add_subdirectory(engine)
add_subdirectory(formats)

simcheck_library(queueing PUBLIC simcheck::queueing_engine simcheck::queueing_formats)
simcheck_tests(queueing simcheck::queueing)
