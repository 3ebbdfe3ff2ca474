#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/scratch.hpp>
#include <simcheck/core/kernel/base/errors.hpp>

namespace simcheck::detail::codec {
namespace {

auto refuses_with(const std::string& words) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

/// Writes more than this process may, which stands in for a disk that fills in mid-write.
[[noreturn]] void write_past_the_limit(const std::string& path, bool survive) {
  std::signal(SIGXFSZ, survive ? SIG_IGN : [](int /*signal*/) { std::raise(SIGKILL); });
  const rlimit limit = {1000, 1000};
  ::setrlimit(RLIMIT_FSIZE, &limit);
  try {
    write_new_file(path, std::string(5000, 'x'));
  } catch (const InputError&) {
    std::_Exit(1);
  }
  std::_Exit(0);
}

TEST(Files, ANewFileReplacesNothingNotEvenADanglingLink) {
  const Scratch folder;
  write_new_file(folder / "file", "first");
  EXPECT_THAT([&] { write_new_file(folder / "file", "second"); }, refuses_with("already exists"));
  EXPECT_EQ(read_file(folder / "file", 100), "first");

  std::filesystem::create_symlink(folder / "nowhere", folder / "link");
  EXPECT_THAT([&] { write_new_file(folder / "link", "text"); }, refuses_with("already exists"));
  EXPECT_EQ(folder.entries(), 2);
}

TEST(Files, AWriteThatFailsOrIsKilledLeavesNothing) {
  const Scratch folder;
  EXPECT_EXIT(write_past_the_limit(folder / "file", true), testing::ExitedWithCode(1), "");
  EXPECT_EQ(folder.entries(), 0);
  EXPECT_EXIT(write_past_the_limit(folder / "file", false), testing::KilledBySignal(SIGKILL), "");
  EXPECT_FALSE(std::filesystem::exists(folder / "file"));
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
  const Scratch folder;
  write_new_file(folder / "large", std::string((1 << 20) + 1, 'x'));
  EXPECT_THAT([&] { read_file(folder / "large", 1 << 20); },
              refuses_with("large: larger than the limit of 1 MiB"));
  EXPECT_THAT([&] { read_file("/dev/zero", 1 << 20); }, refuses_with("larger than the limit"));
  EXPECT_THAT([&] { read_file(folder / "absent", 1); },
              refuses_with("absent: cannot open: No such"));
  EXPECT_THAT([&] { read_file(folder.path(), 1 << 20); }, refuses_with("Is a directory"));
}

}  // namespace
}  // namespace simcheck::detail::codec
