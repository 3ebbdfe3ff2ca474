find_package(pugixml REQUIRED)
simcheck_library(queueing_formats PUBLIC simcheck::queueing_network
  PRIVATE simcheck::codec  pugixml::pugixml)
simcheck_optimise_lightly(simcheck_queueing_formats)
