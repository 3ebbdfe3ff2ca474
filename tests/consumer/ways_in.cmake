# Appended to the tutorial's project, with the examples copied beside it: one program for each of the
# other guides, built as that guide says.

add_executable(round_trip properties/round_trip.cpp)
target_link_libraries(round_trip PRIVATE simcheck::main)

add_executable(job_pool_test threads/job_pool_test.cpp)
target_link_libraries(job_pool_test PRIVATE simcheck::main)
simcheck_use_threads(job_pool_test)

add_executable(philosophers threads/philosophers.cpp)
simcheck_use_threads(philosophers MAIN)

add_executable(tickets tickets/tickets.cpp)
target_link_libraries(tickets PRIVATE simcheck::main simcheck::files)

add_executable(replication replication/replication.cpp)
target_link_libraries(replication PRIVATE simcheck::main)
