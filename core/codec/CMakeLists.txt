simcheck_library(codec PUBLIC simcheck::kernel PRIVATE nlohmann_json::nlohmann_json)
simcheck_tests(codec simcheck::codec)
