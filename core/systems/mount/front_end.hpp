#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <simcheck/core/systems/linux/linux.hpp>
#include <simcheck/core/systems/mount/dispatch.hpp>
#include <simcheck/core/systems/mount/mount.hpp>

namespace simcheck::detail::mount {

/// Stands between the code's system calls and the simulated Linux.
class FrontEnd final : Interceptor, disk::CrashObserver {
 public:
  explicit FrontEnd(const std::string& path);
  ~FrontEnd() override;

  void run(DiskIo& io, const std::function<void()>& code, const RunOptions& options);
  void end_life();

 private:
  struct Life;

  void begin(DiskIo& io, const RunOptions& options);
  void end();

  std::optional<std::int64_t> intercept(sys::Call& call) noexcept override;
  std::optional<std::int64_t> intercept_thread(sys::Call& call) noexcept;
  /// The result is `returned`, `native` or `blocked`.
  sys::Result answer(sys::Call& call) noexcept;
  sys::Result simulate(sys::Context& context);
  sys::Result leave_to_kernel(sys::Context& context);
  sys::Result refuse(const std::string& what);

  void before_crash(disk::Device& device) override;
  void divert(disk::Device& device);

  std::string path_;
  std::string working_directory_;
  bool really_exists_;
  std::unique_ptr<Life> life_;

  // These are set for the length of a `run`.
  DiskIo* io_ = nullptr;
  const RunOptions* options_ = nullptr;
  sys::CallBudget budget_;
  std::exception_ptr error_;  // None can be thrown through the signal handler.
};

}  // namespace simcheck::detail::mount
