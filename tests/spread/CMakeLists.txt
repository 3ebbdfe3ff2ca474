# Tests of the commands as they spread over threads, shards and ranks. They run whole programs.
simcheck_tests(spread simcheck::local_ranks)
add_dependencies(spread_tests simcheck-time_warp simcheck-phold simcheck-bank)
target_compile_definitions(spread_tests PRIVATE SIMCHECK_PROGRAMS="$<TARGET_FILE_DIR:simcheck-phold>")
