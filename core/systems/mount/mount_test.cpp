#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include <simcheck/core/systems/mount/mount.hpp>

namespace simcheck {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

std::string contents_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

/// Gives the usual answer, but lets one kind of fault strike after so many chances.
class OneFault final : public detail::model::ChoiceSource {
 public:
  std::int64_t answer(const detail::model::ChoiceRequest& request) override {
    return request.label == kind && chances-- == 0 ? 1 : request.usual;
  }

  Word kind;
  int chances = 0;
};

/// A mount that hides a real directory with one file, and a real directory beside it.
class Mounted : public testing::Test {
 protected:
  static fs::path with_one_file(const fs::path& directory) {
    fs::create_directories(directory);
    std::ofstream(directory / "real") << "untouched";
    return directory;
  }

  ~Mounted() override {
    EXPECT_EQ(std::distance(fs::directory_iterator(data), {}), 1);
    EXPECT_EQ(contents_of(data / "real"), "untouched");
    fs::remove_all(top);
  }

  void run(const std::function<void()>& code) { mount.run(disk.io(step, budget), code); }
  std::string after_power_loss(const char* name) {
    disk.lose_power(step, budget);
    return std::string(disk.peek(name).value_or("no file"));
  }
  std::string doubts() const {
    std::string all;
    for (const auto& [reason, count] : tally.inconclusive) all += reason.text() + "\n";
    return all;
  }

  const fs::path top = fs::canonical(testing::TempDir()) / ("mount-" + std::to_string(getpid()));
  const fs::path data = with_one_file(top / "data");
  OneFault fault;
  detail::model::Tally tally;
  detail::model::StepContext context{tally, {.choices = &fault}};
  Step step{context};
  Disk disk;
  DiskBudget budget;
  Mount mount{data, {.short_writes = 1, .interrupts = 1}};
};

TEST_F(Mounted, StreamsStdioAndTheFilesystemLibraryReachTheDisk) {
  run([&] {
    EXPECT_FALSE(fs::exists(data / "real"));
    fs::create_directories(data / "a/b");
    std::ofstream(data / "a/b/stream") << "streamed";
    FILE* file = std::fopen((data / "stdio").c_str(), "a+");
    std::fputs("printed", file);
    EXPECT_EQ(std::fclose(file), 0);
    fs::copy(data / "a", data / "copy", fs::copy_options::recursive);
    fs::rename(data / "copy", data / "moved");
    fs::create_hard_link(data / "stdio", data / "link");
    EXPECT_EQ(fs::hard_link_count(data / "link"), 2U);
    EXPECT_EQ(fs::canonical(data / "a/../link"), data / "link");
    EXPECT_EQ(fs::remove_all(data / "a"), 3U);
    std::set<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(data)) {
      found.insert(entry.path().lexically_relative(data));
    }
    EXPECT_THAT(found, testing::ElementsAre("link", "moved", "moved/b", "moved/b/stream", "stdio"));
  });
  EXPECT_EQ(disk.peek("moved/b/stream"), "streamed");
  EXPECT_EQ(disk.peek("link"), "printed");
  EXPECT_EQ(doubts(), "");
}

TEST_F(Mounted, OtherPathsAreLeftAlone) {
  run([&] {
    std::ofstream(top / "data-beside") << "outside";
    fs::copy_file(top / "data-beside", data / "fixture");
    std::error_code error;
    fs::rename(data / "fixture", top / "escaped", error);
    EXPECT_EQ(error, std::errc::cross_device_link);
  });
  EXPECT_EQ(contents_of(top / "data-beside"), "outside");
  EXPECT_EQ(disk.peek("fixture"), "outside");
}

TEST_F(Mounted, RelativePathsLeadIntoIt) {
  const fs::path before = fs::current_path();
  run([&] {
    const int above = open(top.c_str(), O_RDONLY);
    EXPECT_EQ(mkdirat(above, "data/by-descriptor", 0700), 0);
    close(above);
    fs::current_path(top);
    std::ofstream("data/from-above") << 1;
    fs::current_path("data/by-descriptor");
    EXPECT_EQ(fs::current_path(), data / "by-descriptor");
    std::ofstream("from-within") << 2;
    fs::current_path(before);
  });
  EXPECT_EQ(disk.peek("from-above"), "1");
  EXPECT_EQ(disk.peek("by-descriptor/from-within"), "2");
}

TEST_F(Mounted, TheDirectoriesAboveItNeedNotExist) {
  const fs::path deep = top / "no/such/place";
  Mount(deep).run(disk.io(step, budget), [&] {
    fs::create_directories(deep / "sub");
    EXPECT_EQ(fs::canonical(deep / "sub"), deep / "sub");
    EXPECT_FALSE(fs::create_directory(top / "no"));
  });
  EXPECT_FALSE(fs::exists(top / "no"));
}

TEST_F(Mounted, NothingAfterACrashHasAnyEffect) {
  budget.crashes = 1;
  fault.kind = "crash-in-io";
  fault.chances = 2;
  std::optional<std::ofstream> out;
  run([&] {
    out.emplace(data / "f") << "before" << std::flush << "crash" << std::flush << "buffered";
    EXPECT_EQ(contents_of(data / "f"), "beforecrash");
  });
  ASSERT_TRUE(disk.fenced());
  mount.run_after_crash(disk, [&] {
    out.reset();
    fs::rename(data / "f", data / "real");
  });
  disk.end_process();
  run([&] { EXPECT_EQ(contents_of(data / "f"), "before"); });
}

TEST_F(Mounted, ADescriptorOrLockOfADeadProcessIsGone) {
  int old = -1;
  const auto open_and_lock = [&] {
    const int descriptor = open((data / "f").c_str(), O_CREAT | O_RDWR, 0600);
    const struct flock whole = {.l_type = F_WRLCK};
    EXPECT_EQ(fcntl(descriptor, F_OFD_SETLK, &whole), 0);
    return descriptor;
  };
  run([&] { old = open_and_lock(); });
  disk.end_process();
  run([&] {
    open_and_lock();
    EXPECT_EQ(write(old, "x", 1), -1);
  });
}

TEST_F(Mounted, WritesCanBeShortOrInterrupted) {
  run([&] {
    const int descriptor = creat((data / "f").c_str(), 0600);
    fault.kind = "short-write";
    EXPECT_EQ(write(descriptor, "abc", 3), 1);
    fault.kind = "interrupted";
    fault.chances = 0;
    EXPECT_EQ(write(descriptor, "def", 3), -1);
    EXPECT_EQ(errno, EINTR);
  });
  EXPECT_EQ(disk.peek("f"), "a");
}

TEST_F(Mounted, ASynchronousWriteSavesOnlyItself) {
  run([&] {
    std::ofstream(data / "f") << "ab";
    EXPECT_EQ(pwrite(open((data / "f").c_str(), O_WRONLY | O_DSYNC), "c", 1, 2), 1);
  });
  EXPECT_EQ(after_power_loss("f"), "\0\0c"s);
}

TEST_F(Mounted, DirectWritesMustBeAlignedAndAreNotDurable) {
  run([&] {
    alignas(512) static const std::array<char, 512> sector = {};
    const int descriptor = open((data / "f").c_str(), O_CREAT | O_WRONLY | O_DIRECT, 0600);
    EXPECT_EQ(fsync(descriptor), 0);
    EXPECT_EQ(write(descriptor, sector.data(), 100), -1);
    EXPECT_EQ(errno, EINVAL);
    EXPECT_EQ(write(descriptor, sector.data(), 512), 512);
  });
  EXPECT_EQ(after_power_loss("f"), "");
}

TEST_F(Mounted, MsyncSavesOnlyItsOwnPages) {
  run([&] {
    const int descriptor = open((data / "f").c_str(), O_CREAT | O_RDWR, 0600);
    ASSERT_EQ(ftruncate(descriptor, 8192), 0);
    auto* bytes =
        static_cast<char*>(mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0));
    close(descriptor);
    bytes[0] = 'a';
    bytes[4096] = 'b';
    EXPECT_EQ(msync(bytes + 4096, 1, MS_SYNC), 0);
    munmap(bytes, 8192);
  });
  EXPECT_EQ(disk.peek("f").value_or("?").front(), 'a');
  EXPECT_EQ(after_power_loss("f"), std::string(4096, '\0') + 'b' + std::string(4095, '\0'));
}

TEST_F(Mounted, ASparseFileOfATerabyteFitsInMemory) {
  constexpr off_t far = off_t{1} << 40;
  run([&] {
    const int descriptor = open((data / "f").c_str(), O_CREAT | O_RDWR, 0600);
    EXPECT_EQ(pwrite(descriptor, "x", 1, far), 1);
    EXPECT_EQ(posix_fallocate(descriptor, 0, 2 * far), 0);
    EXPECT_EQ(fsync(descriptor), 0);
  });
  disk.lose_power(step, budget);
  run([&] {
    std::string bytes(3, '?');
    EXPECT_EQ(pread(open((data / "f").c_str(), O_RDONLY), bytes.data(), 3, far - 1), 3);
    EXPECT_EQ(bytes, "\0x\0"s);
    EXPECT_EQ(fs::file_size(data / "f"), 2 * far);
  });
}

TEST_F(Mounted, TemporaryNamesRepeat) {
  run([&] {
    for (const char* expected : {"t000000", "t000001"}) {
      std::string path = data / "tXXXXXX";
      EXPECT_GE(mkstemp(path.data()), 0);
      EXPECT_EQ(path, data / expected);
    }
  });
}

TEST_F(Mounted, SignalsCanBeBlockedAndHandled) {
  static const fs::path* seen_by_handler = nullptr;
  seen_by_handler = &data;
  const auto old_handler =
      std::signal(SIGUSR1, [](int) { creat((*seen_by_handler / "f").c_str(), 0600); });
  run([&] {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    std::raise(SIGUSR1);
    EXPECT_FALSE(fs::exists(data / "f"));
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    EXPECT_TRUE(fs::exists(data / "f"));
  });
  std::signal(SIGUSR1, old_handler);
}

TEST_F(Mounted, WhatIsNotModelledIsNamed) {
  run([&] {
    EXPECT_EQ(symlink("elsewhere", (data / "s").c_str()), -1);
    EXPECT_EQ(fork(), -1);
  });
  EXPECT_THAT(doubts(), testing::HasSubstr("does not model symlink"));
  EXPECT_THAT(doubts(), testing::HasSubstr("does not model clone"));
}

TEST_F(Mounted, CodeThatWasNotRunThroughItIsNoticed) {
  Mount other(top / "other");
  fs::create_directory(top / "other");
  other.run(disk.io(step, budget), [] {});
  EXPECT_THAT(doubts(), testing::HasSubstr("on the real disk"));
}

TEST_F(Mounted, MisuseIsRefusedAndLeavesItUsable) {
  EXPECT_THROW(Mount("/"), std::invalid_argument);
  EXPECT_THROW(run([&] { run([] {}); }), std::logic_error);
  EXPECT_THROW(run([&] { Mount(top).run(disk.io(step, budget), [] {}); }), std::logic_error);
  run([&] { std::ofstream(data / "f") << 1; });
  EXPECT_EQ(disk.peek("f"), "1");
}

}  // namespace
}  // namespace simcheck
