// Runs the crash test's workload on real files, with no crash and no recovery, for the benchmark.
// Usage: log-native DIRECTORY RUNS APPENDS RECORD_SIZE

#include <filesystem>
#include <span>
#include <string>

#include "../crash_test.hpp"

int main(int count, char** arguments) {
  const std::span words(arguments, count);
  if (words.size() != 5) return 2;
  const auto number = [&words](std::size_t index) {
    return static_cast<std::uint32_t>(std::stoul(words[index]));
  };
  const wal::LogTest::Plan plan{.appends = number(3), .record_size = number(4)};
  const std::filesystem::path log = std::filesystem::path(words[1]) / "log";
  for (std::uint32_t left = number(2); left > 0; --left) {
    wal::LogTest test(plan, wal::Bug::none);
    for (int round = 0; round < wal::LogTest::rounds; ++round) test.write(words[1]);
    std::filesystem::remove(log);
  }
}
