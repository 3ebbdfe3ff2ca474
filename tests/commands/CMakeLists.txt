# Tests of the program itself, as a user runs it.
foreach(script commands corpus)
  add_test(NAME program.${script} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh"
    $<TARGET_FILE:simcheck> $<TARGET_FILE:counter>)
endforeach()
