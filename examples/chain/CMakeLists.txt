simcheck_plugin(chain simcheck::cluster)

add_test(NAME example.chain COMMAND simcheck check chain --seed 1 --runs 3000 --corpus "")
add_test(NAME example.chain.no-resend
  COMMAND simcheck check chain --bug no-resend --seed 1 --runs 2000000 --no-shrink --corpus "")
set_tests_properties(example.chain.no-resend PROPERTIES PASS_REGULAR_EXPRESSION "FAILED (prefix|all-answered)")
add_test(NAME example.chain.stale-head
  COMMAND simcheck check chain --bug stale-head --seed 1 --runs 2000000 --no-shrink --corpus "")
set_tests_properties(example.chain.stale-head PROPERTIES PASS_REGULAR_EXPRESSION "FAILED (applied-once|prefix)")
add_test(NAME example.chain.silent-new-tail
  COMMAND simcheck check chain --bug silent-new-tail --seed 1 --runs 2000000 --no-shrink --corpus "")
set_tests_properties(example.chain.silent-new-tail PROPERTIES PASS_REGULAR_EXPRESSION "FAILED all-answered")
