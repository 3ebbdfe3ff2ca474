simcheck_library(generate PUBLIC simcheck::kernel)
simcheck_tests(generate simcheck::search)

simcheck_expect_refusal(refused/properties.cpp UNGENERABLE_TYPE "this type cannot be generated")
simcheck_expect_refusal(refused/properties.cpp GENERIC_PROPERTY "`auto` will not do")
simcheck_expect_refusal(refused/properties.cpp PROPERTY_OF_INT "returns bool or nothing")
