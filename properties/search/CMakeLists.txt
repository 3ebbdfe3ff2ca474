simcheck_library(search
  PUBLIC simcheck::codec simcheck::shrink simcheck::generate simcheck::schedulers
  simcheck::ranks rapidcheck PRIVATE ${CMAKE_DL_LIBS})
simcheck_tests(search simcheck::search)

simcheck_expect_refusal(refused/models.cpp NO_ACTIONS "a model needs `void actions")
simcheck_expect_refusal(refused/models.cpp NO_APPLY "a model needs `void apply")
simcheck_expect_refusal(refused/models.cpp UNLISTED_PLAN "Plan needs SIMCHECK_FIELDS")
simcheck_expect_refusal(refused/models.cpp UNSUPPORTED_FIELD "type that field lists do not support")
