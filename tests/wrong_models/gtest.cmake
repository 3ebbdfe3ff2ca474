# This program has GoogleTest's `main`, as simcheck_add_test gives it, in place of the commands' own.
set_property(TARGET wrong-gtest PROPERTY SOURCES gtest.cpp ../../tools/main/gtest_main.cpp)
target_link_libraries(wrong-gtest PRIVATE GTest::gmock)
