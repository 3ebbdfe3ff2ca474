simcheck_library(viewer PUBLIC simcheck::kernel PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)
simcheck_optimise_lightly(simcheck_viewer)

# The page's files become string literals, so that the program needs nothing beside itself.
foreach(file page.html page.css figures.css symbols.svg layout.js figures.js panel.js page.js)
  string(MAKE_C_IDENTIFIER "${file}" name)
  file(READ "page/${file}" ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "page/${file}")
endforeach()
configure_file(assets.cpp.in assets.cpp @ONLY)
target_sources(simcheck_viewer PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/assets.cpp")

simcheck_tests(viewer simcheck::viewer nlohmann_json::nlohmann_json pugixml::pugixml)
if(SIMCHECK_DEVELOP)
  add_subdirectory(sample)
endif()
