simcheck_library(task_nodes PUBLIC simcheck::cluster simcheck::tasks)
