# cmake --install, and the Debian package that `cpack` makes.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/simcheck")
get_property(libraries GLOBAL PROPERTY SIMCHECK_LIBRARIES)
foreach(name IN LISTS libraries)
  set_target_properties(simcheck_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS simcheck_${name} EXPORT simcheckTargets INCLUDES DESTINATION include)
endforeach()
install(EXPORT simcheckTargets NAMESPACE simcheck:: DESTINATION "${package_folder}")

write_basic_package_version_file(simcheckConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/simcheckConfig.cmake cmake/Fuzzing.cmake cmake/Testing.cmake cmake/Threads.cmake
  "${PROJECT_BINARY_DIR}/simcheckConfigVersion.cmake" DESTINATION "${package_folder}")

install(DIRECTORY include/simcheck DESTINATION include)
file(GLOB_RECURSE headers RELATIVE "${PROJECT_SOURCE_DIR}" core/*.hpp shrink/*.hpp properties/*.hpp)
list(FILTER headers EXCLUDE REGEX "^properties/suites/|/trial_test\\.hpp$")
foreach(header IN LISTS headers ITEMS tools/commands/dispatch.hpp tools/main/gtest_main.cpp)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES "${header}" DESTINATION "include/simcheck/${folder}")
endforeach()
install(DIRECTORY docs/ DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")

if(NOT SIMCHECK_DEVELOP)
  return()
endif()

install(TARGETS simcheck)
install(FILES "${PROJECT_BINARY_DIR}/simlab" TYPE BIN)

# Fuzzers need clang and instrumented libraries, so they have a build of their own, which is made
# only when they are installed.
find_program(SIMCHECK_FUZZ_COMPILER NAMES clang++-19 clang++)
set(SIMCHECK_FUZZ_BUILD "${PROJECT_BINARY_DIR}/fuzzers" CACHE PATH "Where to build the fuzzers")
option(SIMCHECK_INSTALL_FUZZERS "Build and install the fuzzers, if there is a clang" ON)
if(SIMCHECK_INSTALL_FUZZERS AND SIMCHECK_FUZZ_COMPILER)
  configure_file(cmake/InstallFuzzers.cmake.in InstallFuzzers.cmake @ONLY)
  install(SCRIPT "${PROJECT_BINARY_DIR}/InstallFuzzers.cmake")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the simcheck authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libfmt-dev, librapidcheck-dev, nlohmann-json3-dev, libpugixml-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libgtest-dev, clang-19, libclang-rt-19-dev, llvm-19, openmpi-bin")
include(CPack)
