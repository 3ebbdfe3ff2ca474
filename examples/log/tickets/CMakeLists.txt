simcheck_failing_example(tickets tickets.cpp never-repeats 3)
target_link_libraries(tickets PRIVATE simcheck::files)
