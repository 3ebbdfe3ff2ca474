simcheck_library(cluster PUBLIC simcheck::disk)
simcheck_tests(cluster simcheck::cluster)

simcheck_expect_refusal(refused/systems.cpp PRIVATE_ON_START "`on_start` or `on_stop` would never be called")
simcheck_expect_refusal(refused/systems.cpp SUBMIT_WITHOUT_ON_DISK "submits disk requests needs")
simcheck_expect_refusal(refused/systems.cpp FINISH_LACKS_CLUSTER "the member `finish` takes")
simcheck_expect_refusal(refused/systems.cpp FINISH_TAKES_STEP_IN_SYSTEM "the member `finish` takes")
