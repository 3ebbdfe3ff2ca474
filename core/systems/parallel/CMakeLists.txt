simcheck_library(parallel PUBLIC simcheck::kernel)
simcheck_tests(parallel simcheck::parallel)

simcheck_expect_refusal(refused/universes.cpp UNIVERSE_FINISH_WITHOUT_CENSUS "the member `finish`")
simcheck_expect_refusal(refused/universes.cpp UNIVERSE_FINISH_NOT_CONST "the member `finish`")
simcheck_expect_refusal(refused/universes.cpp UNIVERSE_CHECK "the member `check`")
