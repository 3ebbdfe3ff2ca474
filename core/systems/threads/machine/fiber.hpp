#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <sys/types.h>

#include <csetjmp>
#include <cstddef>
#include <vector>

#include <simcheck/core/systems/threads/machine/layout.hpp>

namespace simcheck::detail::threads::machine {

/// A stack and a set of thread-local variables, on which a function runs while the harness waits.
///
/// Each fiber is made by starting a real thread, so that glibc sets up its thread-local storage.
/// That thread then leaves without cleaning up. A switch to the fiber loads its registers and its
/// thread pointer, which makes `thread_local`, `errno`, exceptions and `pthread_self` all right.
///
/// Under a debugger, and on processors other than x86-64, the real thread stays and runs the
/// function itself, and a switch hands it a baton. That is slower, and takes the same steps.
class Fiber {
 public:
  /// Fibers are made when first asked for, and are kept for later runs.
  static Fiber& at(std::size_t index);

  /// The index of the fiber whose stack or thread-local storage holds the address.
  static std::size_t index_of(Address address) { return (address - stacks.begin) / stack_stride; }

  /// The next `resume` calls `entry`, which must never return, with fresh thread-local variables.
  /// Whatever the fiber was doing is forgotten, and none of its destructors run.
  void reset(void (*entry)(void*), void* argument);

  /// For the harness: runs the fiber until it suspends itself.
  void resume();
  /// For the fiber itself.
  void suspend();

  /// What a debugger calls it.
  void show_name(const char* name) const;

  [[nodiscard]] pthread_t handle() const { return handle_; }
  [[nodiscard]] Range memory() const { return memory_; }
  /// The kernel's id of the thread that runs it.
  [[nodiscard]] pid_t kernel_thread() const;

 private:
  struct Locals {
    Address address;
    std::vector<char> initial;
  };

  explicit Fiber(std::size_t index);
  static void* lend_thread(void* fiber);
  void save_locals();
  [[noreturn]] void follow_baton();

  void* stack_pointer_ = nullptr;
  void* harness_stack_pointer_ = nullptr;
  Address thread_pointer_ = 0;
  bool uses_baton_;

  Range memory_;
  Address stack_top_ = 0;
  pthread_t handle_ = {};
  std::vector<Locals> locals_;
  volatile pid_t real_thread_ = 0;

  void (*entry_)(void*) = nullptr;
  void* argument_ = nullptr;
  bool starts_over_ = false;
  sem_t turn_ = {};
  sem_t turn_over_ = {};
  std::jmp_buf start_ = {};
};

bool under_debugger();

}  // namespace simcheck::detail::threads::machine
