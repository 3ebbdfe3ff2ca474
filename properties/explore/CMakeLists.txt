simcheck_library(explore PUBLIC simcheck::search simcheck::ranks)
simcheck_tests(explore simcheck::explore simcheck::cluster simcheck::local_ranks)
