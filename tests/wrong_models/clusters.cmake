target_link_libraries(wrong-clusters PRIVATE simcheck::cluster)
