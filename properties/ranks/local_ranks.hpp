#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include <simcheck/core/codec/scratch.hpp>
#include <simcheck/properties/ranks/ranks.hpp>

// For tests: several ranks on this machine, which talk through shared memory and the loopback
// interface alone. Link simcheck::local_ranks.
namespace simcheck::detail::ranks {

inline constexpr bool has_mpi = sizeof(SIMCHECK_MPIRUN) > 1;

struct RanksResult {
  int exit = -1;
  std::string output;  // Standard output; standard error goes to the test's own.
};

/// Runs a program, given with its arguments.
inline RanksResult run_to_the_end(const std::vector<std::string>& command) {
  std::string line = "exec";
  for (const std::string& word : command) {
    line += " '";
    for (const char letter : word) line += letter == '\'' ? "'\\''" : std::string(1, letter);
    line += "'";
  }
  RanksResult result;
  // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted.
  if (std::FILE* pipe = popen(line.c_str(), "r")) {
    std::array<char, 4096> buffer{};
    while (std::feof(pipe) == 0 && std::ferror(pipe) == 0) {
      result.output.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), pipe));
    }
    const int status = pclose(pipe);
    if (WIFEXITED(status)) result.exit = WEXITSTATUS(status);
  }
  return result;
}

/// The same under `mpirun`. Requires `has_mpi`.
inline RanksResult run_on_local_ranks(const std::vector<std::string>& command, int count = 3) {
  // Two `mpirun`s that start together race to make the same session folder.
  const codec::Scratch session;

  const std::string leaks = SIMCHECK_MPI_LEAKS;
  std::vector<std::string> words = {
      "env", "LSAN_OPTIONS=print_suppressions=0:suppressions='" + leaks + "'", SIMCHECK_MPIRUN};
  std::istringstream options(
      "--allow-run-as-root --oversubscribe --bind-to none --stdin none --mca pml ob1 "
      "--mca btl self,vader --mca oob_tcp_if_include lo --mca odls_base_sigkill_timeout 0");
  for (std::string word; options >> word;) words.push_back(word);
  words.insert(words.end(),
               {"--mca", "orte_tmpdir_base", session.path(), "-n", std::to_string(count)});
  words.insert(words.end(), command.begin(), command.end());
  return run_to_the_end(words);
}

/// Whether this process is one of the ranks that a test started.
inline bool is_local_rank() { return std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr; }

/// Runs the current test again on three ranks. Requires `has_mpi`.
inline RanksResult rerun_test_on_local_ranks() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  return run_on_local_ranks(
      {std::filesystem::read_symlink("/proc/self/exe"), "--gtest_color=no",
       std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name()});
}

/// The whole of a test: runs `body` on each of three ranks, and fails if it fails on any. `body`
/// calls `Ranks::join()` itself, after starting any fork server.
inline void test_on_local_ranks(const std::function<void()>& body) {
  if (!has_mpi) GTEST_SKIP() << "built without Open MPI";
  if (is_local_rank()) {
    body();
    return;
  }
  const RanksResult result = rerun_test_on_local_ranks();
  EXPECT_EQ(result.exit, 0) << result.output;
  EXPECT_NE(result.output.find("[  PASSED  ] 1 test"), std::string::npos) << result.output;
}

}  // namespace simcheck::detail::ranks
