simcheck_plugin(epoch_first simcheck::cluster)

add_test(NAME example.epoch-first COMMAND simcheck check epoch-first --seed 1 --runs 3000 --corpus "")
add_test(NAME example.epoch-first.epoch-first
  COMMAND simcheck check epoch-first --bug epoch-first --seed 1 --runs 2000000 --no-shrink --corpus "")
set_tests_properties(example.epoch-first.epoch-first PROPERTIES PASS_REGULAR_EXPRESSION "FAILED keeps-committed")
