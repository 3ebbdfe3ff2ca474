#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <thread>

#include <simcheck/files.hpp>

namespace {

int processes_seen = 0;

/// One thread appends to a stream, while another syncs it and acknowledges what the sync covered.
struct GroupCommit {
  enum class Bug : std::uint8_t { none, counts_after_sync };

  static constexpr const char* directory = "/simcheck-wrong";

  Bug bug;
  std::uintmax_t acknowledged = 0;

  static void prepare(simcheck::Step& /*step*/) {
    std::fclose(std::fopen("/simcheck-wrong/f", "w"));
  }

  void workload(simcheck::Step& step) {
    step.equal("globals-start-afresh", 1, ++processes_seen);
    std::FILE* const file = std::fopen("/simcheck-wrong/f", "a");
    std::atomic<std::uintmax_t> written = 0;
    std::jthread writer([&] {
      for (int count = 0; count < 2; ++count, ++written) {
        std::fputc('x', file);
        std::fflush(file);
      }
    });
    const std::uintmax_t before = written;
    std::fflush(file);
    fsync(fileno(file));
    acknowledged = bug == Bug::counts_after_sync ? written.load() : before;
  }

  void recover(simcheck::Step& step) const {
    step.equal("globals-start-afresh", 1, ++processes_seen);
    step.always("durable", std::filesystem::file_size("/simcheck-wrong/f") >= acknowledged);
    step.sometimes("acknowledges", acknowledged > 0);
  }
};

}  // namespace

SIMCHECK_MODEL(simcheck::ThreadedCrashTest<GroupCommit>, "group-commit");
