simcheck_command_program(viewer-models)
target_sources(viewer-models PRIVATE rally.cpp store.cpp)
set_target_properties(viewer-models PROPERTIES EXCLUDE_FROM_ALL ON)
