#pragma once

#include <cstdint>
#include <optional>

#include <simcheck/core/systems/linux/call.hpp>

namespace simcheck::detail::mount {

/// Makes a system call that is never intercepted. A failure is a negated errno.
std::int64_t call_kernel(const sys::Call& call);

class Interceptor {
 public:
  Interceptor() = default;
  Interceptor(const Interceptor&) = delete;
  Interceptor& operator=(const Interceptor&) = delete;
  virtual ~Interceptor() = default;

  /// Returns the call's result, or nothing to let the kernel have it.
  /// It runs in a signal handler, perhaps from within `malloc`, so it may allocate only for calls
  /// that `malloc` does not make. Its own system calls go to the kernel.
  virtual std::optional<std::int64_t> intercept(sys::Call& call) noexcept = 0;
};

/// While this lives, every system call of this kernel thread goes to an interceptor.
///
/// It uses Linux's syscall user dispatch, which turns each call into a SIGSYS. Overriding the C
/// library's symbols would not do: `fopen` and `opendir` make their calls from inside the library.
class Dispatch {
 public:
  /// Throws std::runtime_error if the kernel cannot do it, and std::logic_error if they are nested.
  explicit Dispatch(Interceptor& interceptor);
  Dispatch(const Dispatch&) = delete;
  Dispatch& operator=(const Dispatch&) = delete;
  ~Dispatch();

  /// An interceptor turns interception back on before it lets other code run, and then off again.
  static void set_intercepting(bool on);

 private:
  friend struct SignalHandler;

  static Dispatch& current();

  // The handler finds this object through the GS register. A thread-local variable would not do,
  // since real threads under simcheck share one kernel thread and each has variables of its own.
  Dispatch* self_ = this;
  Interceptor* interceptor_;
  volatile char selector_ = 0;  // The kernel reads it at every call.
};

}  // namespace simcheck::detail::mount
