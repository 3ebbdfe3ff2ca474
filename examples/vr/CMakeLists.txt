simcheck_plugin(vr simcheck::cluster)

add_test(NAME example.vr COMMAND simcheck check vr --seed 1 --runs 3000 --corpus "")
add_test(NAME example.vr.longest-log
  COMMAND simcheck check vr --bug longest-log --seed 1 --runs 2000000 --no-shrink --corpus "")
set_tests_properties(example.vr.longest-log PROPERTIES PASS_REGULAR_EXPRESSION "FAILED (primary-has-committed|commits-agree)")
add_test(NAME example.vr.truncates-early
  COMMAND simcheck check vr --bug truncates-early --seed 1 --runs 2000000 --no-shrink --corpus "")
set_tests_properties(example.vr.truncates-early PROPERTIES PASS_REGULAR_EXPRESSION "FAILED (primary-has-committed|commits-agree)")
add_test(NAME example.vr.forgets-view
  COMMAND simcheck check vr --bug forgets-view --seed 1 --runs 2000000 --no-shrink --corpus "")
set_tests_properties(example.vr.forgets-view PROPERTIES PASS_REGULAR_EXPRESSION "FAILED (primary-has-committed|commits-agree)")
