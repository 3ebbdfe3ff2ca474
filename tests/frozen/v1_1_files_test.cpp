// The names of <simcheck/files.hpp>, and the disk's slow sync.
#if defined(__linux__) && defined(__x86_64__)

#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include <simcheck/files.hpp>
#include <simcheck/gtest.hpp>

namespace v1_1_files {

void sync_path(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY);
  fsync(descriptor);
  close(descriptor);
}

int load_counter(const std::filesystem::path& directory) {
  int value = 0;
  std::ifstream(directory / "counter") >> value;
  return value;
}

int next_ticket(const std::filesystem::path& directory) {
  const int value = load_counter(directory) + 1;
  std::ofstream(directory / "counter.new") << value << '\n';
  sync_path(directory / "counter.new");
  std::filesystem::rename(directory / "counter.new", directory / "counter");
  sync_path(directory);
  return value;
}

struct TicketTest {
  struct Plan : simcheck::CrashPlan {};

  static constexpr const char* directory = "/data";
  static constexpr int rounds = 2;

  explicit TicketTest(const Plan& plan) : faults(plan.faults) {}

  static void prepare(simcheck::Step& /*step*/) { std::ofstream("/data/counter") << 7; }
  void workload(simcheck::Step& /*step*/) { handed_out = next_ticket(directory); }
  void recover(simcheck::Step& step) const {
    step.always("never-repeats", load_counter(directory) >= handed_out);
  }

  simcheck::FileFaults faults;
  int handed_out = 7;
};

static_assert(simcheck::DiskRules::ext4().profile == simcheck::DiskProfile::ext4);
static_assert(simcheck::DiskRules{}.garbage && simcheck::DiskRules{}.tears_within_sectors);

/// Keeps a stream open from step to step, and syncs its file slowly from outside the mount.
class Diary {
 public:
  Diary() = default;
  Diary(const Diary&) = delete;
  Diary& operator=(const Diary&) = delete;
  ~Diary() { drop_stream(); }

  static std::uint64_t max_steps() { return 12; }

  void actions(simcheck::Actions& enabled) const {
    enabled.add("write");
    if (out_) enabled.add(ticket_ ? simcheck::Word("finish-sync") : simcheck::Word("begin-sync"));
  }

  void apply(const simcheck::Action& action, simcheck::Step& step) {
    simcheck::DiskIo io = disk_.io(step, budget_);
    if (action.is("write")) {
      mount_.run(io, [&] {
        if (!out_) out_.emplace("/data/diary", std::ios::app);
        *out_ << "line\n" << std::flush;
      });
    } else if (action.is("begin-sync")) {
      ticket_ = io.begin_sync("diary").value;
      covered_ = io.size("diary").value;
    } else if (ticket_) {
      if (io.finish_sync(*ticket_) == simcheck::DiskStatus::ok) durable_ = covered_;
      ticket_.reset();
    }
    if (disk_.fenced()) {
      drop_stream();
      ticket_.reset();
      disk_.lose_power(step, budget_);
      step.sometimes("something-survives", durable_ > 0);
    }
    step.always("durable", disk_.peek("diary").value_or("").size() >= durable_);
  }

 private:
  void drop_stream() {
    mount_.run_after_crash(disk_, [&] { out_.reset(); });
  }

  simcheck::Disk disk_;
  simcheck::DiskBudget budget_{.crashes = 2};
  simcheck::Mount mount_{"/data", simcheck::CallFaults{.short_writes = 1, .interrupts = 1}};
  std::optional<std::ofstream> out_;
  std::optional<simcheck::SyncTicket> ticket_;
  std::uint64_t covered_ = 0;
  std::uint64_t durable_ = 0;
};

SIMCHECK_TEST(simcheck::CrashTest<TicketTest>, "tickets");
SIMCHECK_TEST(Diary, "diary");

}  // namespace v1_1_files

#endif
