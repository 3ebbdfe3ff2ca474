#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include <simcheck/files.hpp>

namespace {

using simcheck::CrashTest;
using simcheck::Step;

/// A model of one step on a disk.
template <void (*Body)(simcheck::Disk&, simcheck::DiskIo, Step&), bool Garbage>
struct OnADisk {
  simcheck::Disk disk{{.garbage = Garbage}};
  simcheck::DiskBudget budget;
  bool finished = false;
  SIMCHECK_FIELDS(disk, budget, finished)

  void actions(simcheck::Actions& enabled) const {
    if (!finished) enabled.add("go");
  }
  void apply(const simcheck::Action& /*action*/, Step& step) {
    finished = true;
    Body(disk, disk.io(step, budget), step);
  }
};

void trust_the_size(simcheck::Disk& disk, simcheck::DiskIo io, Step& step) {
  simcheck::DiskBudget none;
  io.store("log", "");
  io.append("log", "small");
  disk.lose_power(step, none);
  step.always("no-garbage", disk.peek("log") == "" || disk.peek("log") == "small");
}

void sync_another_file(simcheck::Disk& disk, simcheck::DiskIo io, Step& step) {
  simcheck::DiskBudget none;
  io.store("other", "");
  io.store("new", "");
  io.rename("new", "config");
  io.sync("other");
  disk.lose_power(step, none);
  step.always("durable", disk.peek("config").has_value());
}

using TrustsSize = OnADisk<trust_the_size, true>;
using TrustsSizeOnAKindDisk = OnADisk<trust_the_size, false>;
using SyncsAnotherFile = OnADisk<sync_another_file, false>;

void sync_path(const char* path) {
  const int descriptor = open(path, O_RDONLY);
  fsync(descriptor);
  close(descriptor);
}

/// Right on ext4, and wrong under POSIX: it never syncs the directory.
struct NeedsExt4 {
  static constexpr const char* directory = "/simcheck-wrong";
  bool saved = false;

  void workload(Step& /*step*/) {
    std::ofstream("/simcheck-wrong/f") << "data";
    sync_path("/simcheck-wrong/f");
    saved = true;
  }
  void recover(Step& step) const {
    step.always("saved", !saved || std::filesystem::exists("/simcheck-wrong/f"));
  }
};

struct NeverSyncs : NeedsExt4 {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  void workload(Step& /*step*/) {
    std::ofstream("/simcheck-wrong/f") << "data";
    saved = true;
  }
};

/// Only a kill in the middle of its recovery loses the file.
struct RecoversInPlace : NeedsExt4 {
  static void prepare(Step& /*step*/) { std::ofstream("/simcheck-wrong/f") << "data"; }
  static void workload(Step& /*step*/) { sync_path(directory); }
  static void recover(Step& step) {
    step.equal("kept", 4, std::filesystem::file_size("/simcheck-wrong/f"));
    std::ofstream("/simcheck-wrong/f") << "data";
  }
};

struct WritesElsewhere : NeedsExt4 {
  static void workload(Step& /*step*/) { std::ofstream("/dev/null") << "data"; }
};

struct MakesASymlink : NeedsExt4 {
  static void workload(Step& /*step*/) {
    std::filesystem::create_symlink("f", "/simcheck-wrong/s");
  }
};

struct StartsAThread : NeedsExt4 {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  void workload(Step& step) {
    std::jthread([&] { NeedsExt4::workload(step); }).join();
  }
};

struct ChecksNothing : NeedsExt4 {
  static void recover(Step& /*step*/) {}
};

}  // namespace

SIMCHECK_MODEL(TrustsSize, "trusts-size");
SIMCHECK_MODEL(TrustsSizeOnAKindDisk, "trusts-size-on-a-kind-disk");
SIMCHECK_MODEL(SyncsAnotherFile, "syncs-another-file");
SIMCHECK_MODEL(CrashTest<NeedsExt4>, "needs-ext4");
SIMCHECK_MODEL(CrashTest<NeverSyncs>, "never-syncs");
SIMCHECK_MODEL(CrashTest<RecoversInPlace>, "recovers-in-place");
SIMCHECK_MODEL(CrashTest<WritesElsewhere>, "writes-elsewhere");
SIMCHECK_MODEL(CrashTest<MakesASymlink>, "makes-a-symlink");
SIMCHECK_MODEL(CrashTest<StartsAThread>, "starts-a-thread");
SIMCHECK_MODEL(CrashTest<ChecksNothing>, "checks-nothing");
