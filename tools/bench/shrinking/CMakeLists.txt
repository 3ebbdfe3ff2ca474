simcheck_find_sources(sources)
add_executable(shrinking_challenge EXCLUDE_FROM_ALL ${sources})
simcheck_configure(shrinking_challenge)
target_link_libraries(shrinking_challenge PRIVATE simcheck::search)
