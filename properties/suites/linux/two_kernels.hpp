#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include <simcheck/core/systems/disk/disk.hpp>
#include <simcheck/core/systems/linux/linux.hpp>

namespace simcheck::detail::sys {

/// The real kernel and the simulated one, each with an empty directory at the same path.
class TwoKernels {
 public:
  TwoKernels() : directory_(make_directory()), host_(directory_, clock_) {
    add_file_calls(table_);
    host_.user = geteuid();
    host_.group = getegid();
  }
  TwoKernels(const TwoKernels&) = delete;
  TwoKernels& operator=(const TwoKernels&) = delete;
  ~TwoKernels() {
    std::error_code ignored;
    std::filesystem::remove_all(directory_, ignored);
  }

  [[nodiscard]] const std::string& directory() const { return directory_; }

  static std::int64_t call_real(const Call& call) {
    const auto [a, b, c, d, e, f] = call.arguments;
    const std::int64_t result = syscall(call.number, a, b, c, d, e, f);
    return result < 0 ? -errno : result;
  }

  /// It maps files as a front end would. A result that is no number fails the run.
  std::int64_t call_simulated(Call call, Step& step) {
    DiskBudget no_faults;
    DiskIo io = disk_.io(step, no_faults);
    OwnMemory memory;
    Context context{call, memory, process_, host_, step, io};
    const Result result = table_.handle(context);
    if (result.kind == Result::Kind::mapped) {
      Call on_copy = call;
      on_copy.arguments[4] = result.value;
      const std::int64_t address = call_real(on_copy);
      if (address >= 0) host_.note_mapping(context, address);
      return address;
    }
    if (call.number == SYS_munmap) return call_real(call);
    step.always("answered", result.kind == Result::Kind::returned, "{} gets no answer {}",
                name_of_call(call.number), result.what);
    return result.value;
  }

 private:
  struct StoppedClock final : Clock {
    Nanoseconds monotonic() override { return 0; }
    Nanoseconds realtime() override { return 0; }
  };

  /// Syncs cost nothing in memory. Set TMPDIR to compare with another file system.
  static std::string make_directory() {
    const bool in_memory = std::getenv("TMPDIR") == nullptr && access("/dev/shm", W_OK) == 0;
    std::string path =
        std::filesystem::canonical(in_memory ? "/dev/shm" : std::filesystem::temp_directory_path());
    path += "/simcheck-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) throw std::system_error(errno, std::generic_category());
    return path;
  }

  std::string directory_;
  StoppedClock clock_;
  Disk disk_;
  Host host_;
  Process process_;
  Table table_;
};

}  // namespace simcheck::detail::sys
