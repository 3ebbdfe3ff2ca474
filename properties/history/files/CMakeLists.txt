simcheck_library(history_files PUBLIC simcheck::history PRIVATE simcheck::codec)
