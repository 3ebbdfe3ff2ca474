simcheck_library(cluster PUBLIC simcheck::disk)
simcheck_tests(cluster simcheck::cluster)
