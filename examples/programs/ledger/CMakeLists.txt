# Ordinary programs, which know nothing of simcheck.
enable_language(C)

add_executable(ledger-server server.c)
target_compile_options(ledger-server PRIVATE -Wall -Wextra)

find_path(ASIO_INCLUDE_DIR boost/asio.hpp)
if(NOT ASIO_INCLUDE_DIR)
  message(STATUS "The server on Boost.Asio is left out: it needs libboost-dev")
  return()
endif()
add_executable(ledger-asio-server asio_server.cpp)
target_include_directories(ledger-asio-server SYSTEM PRIVATE "${ASIO_INCLUDE_DIR}")
target_link_libraries(ledger-asio-server PRIVATE Threads::Threads)
target_compile_features(ledger-asio-server PRIVATE cxx_std_17)
target_compile_options(ledger-asio-server PRIVATE -Wall -Wextra -O0)
