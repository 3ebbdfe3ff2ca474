add_executable(log-native EXCLUDE_FROM_ALL native.cpp ../log.cpp)
simcheck_configure(log-native)
target_link_libraries(log-native PRIVATE simcheck::files simcheck::search)
