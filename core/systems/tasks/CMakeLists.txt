simcheck_library(tasks PUBLIC simcheck::kernel simcheck::scheduling)
simcheck_tests(tasks simcheck::tasks)

simcheck_expect_refusal(refused/awaits.cpp FOREIGN_AWAITABLE "would leave the simulation")
simcheck_expect_refusal(refused/awaits.cpp FOREIGN_COROUTINE "only in a coroutine that returns")
simcheck_expect_refusal(refused/awaits.cpp TASKS_CHECK_TAKES_STEP "`check` takes a Check or a Step")
