#include <linux/futex.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <limits>
#include <stdexcept>
#include <tuple>
#include <utility>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/core/systems/linux/files/file_system.hpp>
#include <simcheck/core/systems/linux/files/paths.hpp>
#include <simcheck/core/systems/mount/front_end.hpp>
#include <simcheck/core/systems/mount/temporary_names.hpp>

// Null unless AddressSanitizer is linked in.
extern "C" [[gnu::weak]] int __asan_report_present();

namespace simcheck::detail::mount {
namespace {

using sys::Result;

/// No real descriptor comes near this, so the two kinds need no table in common. Each life starts
/// at another multiple, so that a descriptor left over from a dead one refers to nothing.
constexpr int first_descriptor = 1 << 20;
constexpr std::uint32_t descriptor_ranges = 1000;
static_assert(sys::Descriptors::limit <= first_descriptor);

/// Gives files their times. It starts in 2020, a day later in each life, and moves when it is read.
class FileClock final : public sys::Clock {
 public:
  explicit FileClock(std::uint32_t life)
      : now_((1'577'836'800 + (life * 86'400LL)) * 1'000'000'000) {}

  sys::Nanoseconds monotonic() override { return now_; }
  sys::Nanoseconds realtime() override { return now_ += 1'000'000; }

 private:
  sys::Nanoseconds now_;
};

class LocalHost final : public sys::Host {
 public:
  LocalHost(const std::string& path, sys::Clock& clock) : Host(path, clock) {
    static const std::pair owner(geteuid(), getegid());
    std::tie(user, group) = owner;
    // A library that keeps a table of files by device and inode, as SQLite does, must not take the
    // files of two runs or two lives for the same.
    static std::atomic<std::uint32_t> hosts = 0;
    device += std::uint64_t{++hosts} << 32;
  }

  [[nodiscard]] std::optional<std::string> native_directory(int descriptor) const override {
    std::error_code error;
    std::string path =
        std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), error);
    return path.starts_with('/') ? std::optional(std::move(path)) : std::nullopt;
  }
};

Result refuse_polling_of_files(sys::Context& context) {
  for (std::uint64_t index = 0; index < context.argument(1); ++index) {
    const auto entry = context.memory.load<pollfd>(context.argument(0) + (index * sizeof(pollfd)));
    if (!entry) break;
    if (entry->fd >= first_descriptor) return Result::not_modelled("poll");
  }
  return Result::native();
}

/// The file calls, and those by which code could slip past the mount.
const sys::Table& table() {
  static const sys::Table calls = [] {
    sys::Table made;
    sys::add_file_calls(made);
    for (const int number : {SYS_clone, SYS_clone3}) {
      made.add(number, [](sys::Context&) {
        return Result::not_modelled(
            "clone: a new process, or a thread outside a ThreadedCrashTest");
      });
    }
    for (const int number :
         {SYS_fork, SYS_vfork, SYS_execve, SYS_execveat, SYS_io_setup, SYS_io_uring_setup}) {
      made.add(number, [](sys::Context& context) {
        return Result::not_modelled(sys::name_of_call(context.call.number));
      });
    }
    made.add(SYS_rt_sigaction, [](sys::Context& context) {
      const bool replaces_ours = context.argument<int>(0) == SIGSYS && context.argument(1) != 0;
      return replaces_ours ? Result::not_modelled("a handler for SIGSYS") : Result::native();
    });
    made.add(SYS_poll, refuse_polling_of_files);
    made.add(SYS_ppoll, refuse_polling_of_files);
    made.add(SYS_epoll_ctl, [](sys::Context& context) {
      return context.argument<int>(2) >= first_descriptor ? Result::error(EPERM) : Result::native();
    });
    made.add(SYS_mremap, [](sys::Context&) { return Result::native(); });
    made.add(SYS_umask, [](sys::Context& context) {
      context.process.umask = context.argument<std::uint32_t>(0) & 0777;
      return Result::native();
    });
    return made;
  }();
  return calls;
}

/// The calls with which code asks after a directory on its way down a path.
bool only_looks(std::int64_t number) {
  switch (number) {
    case SYS_stat:
    case SYS_lstat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_access:
    case SYS_faccessat:
    case SYS_faccessat2:
    case SYS_readlink:
    case SYS_readlinkat:
    case SYS_mkdir:
    case SYS_mkdirat:
    case SYS_open:
    case SYS_openat:
      return true;
    default:
      return false;
  }
}

bool really_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

}  // namespace

/// What lasts as long as the disk's process.
struct FrontEnd::Life {
  Life(const FrontEnd& mount, std::uint32_t disk_process)
      : number(disk_process),
        clock(number),
        host(mount.path_, clock),
        process{.descriptors = sys::Descriptors(first_descriptor *
                                                static_cast<int>(1 + (number % descriptor_ranges))),
                .directory = mount.working_directory_} {}
  Life(const Life&) = delete;
  Life& operator=(const Life&) = delete;
  ~Life() {
    if (!has_threads) return;
    // Threads are stopped for good, so nothing of theirs will unmap these or touch them again.
    for (const auto& [begin, end] : host.files().mappings.ranges()) {
      call_kernel({SYS_munmap, {begin, end - begin}});
    }
  }

  std::uint32_t number;
  FileClock clock;
  LocalHost host;
  sys::Process process;
  bool has_threads = false;
  std::optional<Disk> copy;  // What the code works on once it has crashed.
};

FrontEnd::FrontEnd(const std::string& path)
    : path_(path.empty() ? "/" : std::filesystem::absolute(path).lexically_normal()),
      working_directory_(std::filesystem::current_path()) {
  while (path_.ends_with('/')) path_.pop_back();
  if (path_.empty()) throw std::invalid_argument("a mount needs a path other than the root");
  really_exists_ = really_exists(path_);
  table();
}

FrontEnd::~FrontEnd() = default;

void FrontEnd::run(DiskIo& io, const std::function<void()>& code, const RunOptions& options) {
  if (base::in_code_under_test) {
    throw std::logic_error("a Mount cannot run within a test of threads: use ThreadedCrashTest");
  }
  if (io_ != nullptr) throw std::logic_error("a mount cannot run code from within its own `run`");
  begin(io, options);
  try {
    const Dispatch dispatch(*this);
    const FixedTemporaryNames fixed_names;
    code();
  } catch (...) {
    if (!error_) error_ = std::current_exception();
  }
  end();
}

void FrontEnd::end_life() { life_.reset(); }

void FrontEnd::begin(DiskIo& io, const RunOptions& options) {
  io_ = &io;
  options_ = &options;
  disk::Device& device = disk::device_of(io);
  if (!life_ || life_->number != device.process() || (life_->copy && !device.disk().fenced())) {
    life_ = std::make_unique<Life>(*this, device.process());
  }
  if (device.disk().fenced()) divert(device);
  life_->has_threads = options.threads != nullptr;
  device.observe_crashes(this);
  budget_ = {options.faults->short_writes, options.faults->interrupts};
  life_->host.budget = &budget_;
  declare_faults(device.step(), *options.faults);
}

void FrontEnd::end() {
  DiskIo& io = *std::exchange(io_, nullptr);
  *options_->faults = {budget_.short_writes, budget_.interrupts};
  disk::device_of(io).observe_crashes(nullptr);
  life_->host.write_back(io);
  if (options_->threads == nullptr && !really_exists_ && really_exists(path_)) {
    really_exists_ = true;
    disk::device_of(io).step().inconclusive("code outside the mount has made " + path_ +
                                            " on the real disk");
  }
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void FrontEnd::before_crash(disk::Device& device) {
  life_->host.write_back(*io_);
  divert(device);
  if (options_->at_crash) options_->at_crash();
}

void FrontEnd::divert(disk::Device& device) {
  if (!life_->copy) life_->copy = device.disk();
  device.divert_to(*life_->copy);
}

std::optional<std::int64_t> FrontEnd::intercept(sys::Call& call) noexcept {
  if (options_->threads != nullptr) return intercept_thread(call);
  Result result = answer(call);
  if (result.kind == Result::Kind::blocked) result = refuse("a wait for one's own lock on a file");
  return result.kind == Result::Kind::returned ? std::optional(result.value) : std::nullopt;
}

/// Other threads, and so other steps, may run in the middle of this.
std::optional<std::int64_t> FrontEnd::intercept_thread(sys::Call& call) noexcept {
  if (!base::in_code_under_test) return std::nullopt;  // The call is the runtime's own.
  const ThreadHooks& threads = *options_->threads;
  const auto switch_threads = [](void (*hook)()) {
    Dispatch::set_intercepting(true);
    hook();
    Dispatch::set_intercepting(false);
  };
  if (call.number == SYS_futex) {
    // A thread that gave way in the middle of `fwrite` still holds the C library's own lock on that
    // stream. To its waiters, this is a spurious wake-up.
    if ((call.arguments[1] & FUTEX_CMD_MASK) != FUTEX_WAIT) return std::nullopt;
    switch_threads(threads.wait);
    return 0;
  }
  const bool is_on_descriptor = static_cast<int>(call.arguments[0]) >= first_descriptor &&
                                call.arguments[0] <= std::numeric_limits<int>::max();
  if (table().has(call.number) && (is_on_descriptor || !sys::path_operands(call.number).empty())) {
    switch_threads(threads.let_others_run);
  }
  for (;; switch_threads(threads.wait)) {
    const Result result = answer(call);
    if (life_->copy) switch_threads(threads.kill_process);
    if (result.kind == Result::Kind::native) return std::nullopt;
    if (result.kind == Result::Kind::returned) return result.value;
  }
}

Result FrontEnd::answer(sys::Call& call) noexcept {
  // AddressSanitizer starts a process to name the functions in its report.
  const bool is_reporting = __asan_report_present != nullptr && __asan_report_present() != 0;
  if (!table().has(call.number) || is_reporting) return Result::native();
  const base::HarnessScope harness;
  try {
    sys::OwnMemory memory;
    Step& step = disk::device_of(*io_).step();
    sys::Context context{call, memory, life_->process, life_->host, step, *io_};
    return simulate(context);
  } catch (...) {
    if (!error_) error_ = std::current_exception();
    return Result::error(EIO);
  }
}

Result FrontEnd::simulate(sys::Context& context) {
  Result result = table().handle(context);
  if (result.kind == Result::Kind::not_modelled) return refuse(result.what);
  if (result.kind == Result::Kind::native) return leave_to_kernel(context);
  if (result.kind != Result::Kind::mapped) return result;
  sys::Call on_copy = context.call;
  on_copy.arguments[4] = result.value;
  const std::int64_t address = call_kernel(on_copy);
  if (address >= 0) context.host.note_mapping(context, address);
  return Result::of(address);
}

/// Makes the call here if the mount must know its outcome.
Result FrontEnd::leave_to_kernel(sys::Context& context) {
  const std::int64_t number = context.call.number;
  if (number == SYS_mremap) {
    const std::int64_t address = call_kernel(context.call);
    if (address >= 0) context.host.note_mapping(context, address);
    return Result::of(address);
  }
  if (number == SYS_chdir || number == SYS_fchdir) {
    const std::int64_t result = call_kernel(context.call);
    if (result == 0)
      context.process.directory = working_directory_ = std::filesystem::current_path();
    return Result::of(result);
  }
  if (really_exists_ || !only_looks(number)) return Result::native();
  // The directories above the mount must seem to exist. The root stands in for those that do not.
  const std::size_t operand = sys::path_operands(number).front().path;
  if (context.argument(operand) == 0) return Result::native();
  const std::string path = sys::resolve(context).path;
  if (path.empty() || !sys::is_within(path_, path) || really_exists(path)) return Result::native();
  sys::Call on_root = context.call;
  on_root.arguments.at(operand) = reinterpret_cast<sys::Address>("/");
  return Result::of(call_kernel(on_root));
}

Result FrontEnd::refuse(const std::string& what) {
  const base::HarnessScope harness;
  disk::device_of(*io_).step().inconclusive("the mount does not model " + what);
  return Result::error(ENOSYS);
}

}  // namespace simcheck::detail::mount
