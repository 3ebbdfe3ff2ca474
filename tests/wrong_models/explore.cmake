target_link_libraries(wrong-explore PRIVATE simcheck::cluster)
