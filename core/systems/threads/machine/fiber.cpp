#include <link.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/threads/machine/fiber.hpp>
#include <simcheck/core/systems/threads/machine/modules.hpp>
#include <simcheck/core/systems/threads/machine/traps.hpp>

extern "C" void simcheck_switch_stack(void** save, void* load, std::uintptr_t thread_pointer);
extern "C" void simcheck_enter_fiber();

#if defined(__x86_64__)
// A switch saves what the calling convention has a function preserve: six registers and the two
// floating-point control words. A new fiber finds its function in rbx and its argument in r12.
asm(R"(
  .pushsection .text
  .globl simcheck_switch_stack, simcheck_enter_fiber
  .type simcheck_switch_stack, @function
simcheck_switch_stack:
  pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15
  subq $8, %rsp; stmxcsr (%rsp); fnstcw 4(%rsp)
  movl (%rsp), %eax; movzwl 4(%rsp), %ecx
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  wrfsbase %rdx
  cmpl (%rsp), %eax; jne 1f
  cmpw 4(%rsp), %cx; je 2f
1:ldmxcsr (%rsp); fldcw 4(%rsp)
2:addq $8, %rsp
  popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp
  ret
  .size simcheck_switch_stack, . - simcheck_switch_stack
  .type simcheck_enter_fiber, @function
simcheck_enter_fiber:
  .cfi_startproc
  .cfi_undefined rip
  movq %r12, %rdi
  callq *%rbx
  ud2
  .cfi_endproc
  .size simcheck_enter_fiber, . - simcheck_enter_fiber
  .popsection
)");
#else
extern "C" void simcheck_switch_stack(void**, void*, std::uintptr_t) { std::abort(); }
extern "C" void simcheck_enter_fiber() { std::abort(); }
#endif

namespace simcheck::detail::threads::machine {
namespace {

/// What `simcheck_switch_stack` pops, lowest address first.
struct SavedRegisters {
  std::uint32_t mxcsr = 0x1f80;  // The two control words as a process starts with them.
  std::uint32_t x87_control = 0x37f;
  std::array<Address, 3> r15_to_r13 = {};
  void* r12 = nullptr;
  void (*rbx)(void*) = nullptr;
  Address rbp = 0;
  void (*return_address)() = simcheck_enter_fiber;
};

bool can_set_thread_pointer() {
#if defined(__x86_64__)
  constexpr unsigned long fsgsbase = 2;
  return (::getauxval(AT_HWCAP2) & fsgsbase) != 0;
#else
  return false;
#endif
}

bool wants_baton() {
  static const bool wanted = [] {
    const char* const asked = std::getenv("SIMCHECK_BATON");
    return (asked != nullptr && std::string_view(asked) == "1") || !can_set_thread_pointer() ||
           under_debugger();
  }();
  return wanted;
}

Address own_thread_pointer() { return address_of(__builtin_thread_pointer()); }

void await_baton(sem_t& baton) {
  while (::sem_wait(&baton) != 0) continue;
}

std::array<Fiber*, most_threads> fibers = {};
pid_t harness_thread = 0;
Address harness_thread_pointer = 0;

/// A forked child has the fibers' memory, but none of the real threads that follow a baton.
void adopt_fibers_after_fork() {
  harness_thread = 0;
  if (!wants_baton()) return;
  for (Fiber*& fiber : fibers) {
    if (fiber != nullptr) ::munmap(pointer_to(fiber->memory().begin), fiber->memory().size());
    fiber = nullptr;
  }
}

}  // namespace

bool under_debugger() {
  static const bool traced = [] {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("TracerPid:")) return line != "TracerPid:\t0";
    }
    return false;
  }();
  return traced;
}

Fiber& Fiber::at(std::size_t index) {
  SIMCHECK_ASSERT(index < most_threads);
  [[maybe_unused]] static const int once = ::pthread_atfork({}, {}, adopt_fibers_after_fork);
  if (fibers[index] == nullptr) fibers[index] = new Fiber(index);
  return *fibers[index];
}

Fiber::Fiber(std::size_t index) : uses_baton_(wants_baton()) {
  memory_.end = stacks.begin + ((index + 1) * stack_stride);
  memory_.begin = memory_.end - stack_size;
  map_at(memory_);
  ::sem_init(&turn_, 0, 0);
  ::sem_init(&turn_over_, 0, 0);

  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstack(&attributes, pointer_to(memory_.begin), stack_size - cache_colour(index));
  if (::pthread_create(&handle_, &attributes, lend_thread, this) != 0) {
    refuse_program("cannot start a thread; is `ulimit -u` too low?");
  }
  ::pthread_attr_destroy(&attributes);
  await_baton(turn_over_);
  while (!uses_baton_ && real_thread_ != 0) ::sched_yield();
}

void* Fiber::lend_thread(void* fiber) {
  Fiber& self = *static_cast<Fiber*>(fiber);
  constexpr Address stack_alignment = 16;
  self.thread_pointer_ = own_thread_pointer();
  self.stack_top_ = address_of(__builtin_frame_address(0)) & ~(stack_alignment - 1);
  self.real_thread_ = ::gettid();
  self.save_locals();
  if (self.uses_baton_) self.follow_baton();

  // The kernel clears this word once the thread is gone, and leaves glibc's own record of it alone.
  ::syscall(SYS_set_tid_address, &self.real_thread_);
  ::sem_post(&self.turn_over_);
  ::syscall(SYS_exit, 0);
  return nullptr;
}

/// libc's own are left out: they hold its allocator's cache, which must last from run to run.
void Fiber::save_locals() {
  const auto save = [](dl_phdr_info* module, std::size_t /*size*/, void* fiber) {
    for (const ElfW(Phdr) & segment : segments_of(*module)) {
      if (segment.p_type != PT_TLS || module->dlpi_tls_data == nullptr || is_libc(*module))
        continue;
      const char* const begin = static_cast<const char*>(module->dlpi_tls_data);
      static_cast<Fiber*>(fiber)->locals_.push_back(
          {address_of(begin), {begin, begin + segment.p_memsz}});
    }
    return 0;
  };
  ::dl_iterate_phdr(save, this);
}

void Fiber::follow_baton() {
  use_spare_stack_for_signals();
  ::sem_post(&turn_over_);
  await_baton(turn_);
  setjmp(start_);
  starts_over_ = false;
  entry_(argument_);
  std::abort();
}

void Fiber::reset(void (*entry)(void*), void* argument) {
  for (const Locals& locals : locals_) {
    std::memcpy(pointer_to(locals.address), locals.initial.data(), locals.initial.size());
  }
  entry_ = entry;
  argument_ = argument;
  starts_over_ = true;
  if (uses_baton_) return;

  // A variable that is never initialised should not hold what the last run left. Most such
  // variables are in the outermost frames, and clearing whole stacks would cost more than a run.
  constexpr std::size_t cleared = 4096;
  std::memset(pointer_to(stack_top_ - cleared), 0, cleared);
  auto* const saved = pointer_to<SavedRegisters>(stack_top_ - sizeof(SavedRegisters));
  *saved = {.r12 = argument, .rbx = entry};
  stack_pointer_ = saved;
}

void Fiber::resume() {
  if (uses_baton_) [[unlikely]] {
    ::sem_post(&turn_);
    await_baton(turn_over_);
    return;
  }
  harness_thread_pointer = own_thread_pointer();
  simcheck_switch_stack(&harness_stack_pointer_, stack_pointer_, thread_pointer_);
}

void Fiber::suspend() {
  if (uses_baton_) [[unlikely]] {
    ::sem_post(&turn_over_);
    await_baton(turn_);
    if (starts_over_) std::longjmp(start_, 1);
    return;
  }
  simcheck_switch_stack(&stack_pointer_, harness_stack_pointer_, harness_thread_pointer);
}

void Fiber::show_name(const char* name) const {
  if (uses_baton_) ::pthread_setname_np(handle_, name);
}

pid_t Fiber::kernel_thread() const {
  if (uses_baton_) return real_thread_;
  if (harness_thread == 0) harness_thread = ::gettid();
  return harness_thread;
}

}  // namespace simcheck::detail::threads::machine
