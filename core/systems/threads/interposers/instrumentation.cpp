#include <dlfcn.h>
#include <fmt/format.h>

#include <atomic>
#include <cstdint>
#include <cstring>

#include <simcheck/core/systems/threads/accesses.hpp>
#include <simcheck/core/systems/threads/findings.hpp>
#include <simcheck/core/systems/threads/interposers/interposers.hpp>
#include <simcheck/core/systems/threads/runtime.hpp>

// The calls that -fsanitize=thread has the compiler make. The linker may have given the harness
// instrumented copies of inline functions, so none of these may call one before it knows its
// caller.

namespace simcheck::detail::threads {
namespace {

using memory::Access;

[[gnu::always_inline]] inline void note_access(const volatile void* address, std::size_t size,
                                               Access::Kind kind, const void* caller) {
  if (const Entry thread(caller); thread && size > 0) {
    access_memory(*thread, address_of(address), size, kind);
  }
}

/// The high bits of an order ask for hardware lock elision.
MemoryOrder order_of(int order) { return static_cast<MemoryOrder>(order & 7); }

/// Really atomic, for callers outside a run, which may be real threads. Returns the old value.
template <class T, class Change>
T change_atomically(volatile T* address, const Change& change) {
  if constexpr (sizeof(T) <= sizeof(std::uint64_t)) {
    T old = __atomic_load_n(address, __ATOMIC_SEQ_CST);
    for (T next = change(old);
         next != old && !__atomic_compare_exchange_n(address, &old, next, true, __ATOMIC_SEQ_CST,
                                                     __ATOMIC_SEQ_CST);) {
      next = change(old);
    }
    return old;
  } else {
    static constinit bool locked = false;
    while (__atomic_test_and_set(&locked, __ATOMIC_SEQ_CST)) continue;
    const T old = *address;
    if (change(old) != old) *address = change(old);
    __atomic_clear(&locked, __ATOMIC_SEQ_CST);
    return old;
  }
}

/// A pointer's value means nothing to a reader, and neither does that of a wide structure.
std::string value_text(base::Uint128 value, std::size_t size) {
  if (size > sizeof(std::uint64_t)) return "a wide value";
  const auto word = static_cast<std::uint64_t>(value);
  if (machine::heaps.contains(word) || machine::stacks.contains(word)) {
    return fmt::format("@{:x}.{:x}", (word / machine::heap_stride) % 0x1000, word % 0x1000000);
  }
  const int unused_bits = 64 - (8 * static_cast<int>(size));
  return fmt::format("{}", static_cast<std::int64_t>(word << unused_bits) >> unused_bits);
}

struct AtomicOperation {
  const char* verb;
  AtomicEffect effect;
  int order;
};

void finish_atomic(Thread& thread, SyncObject& object, const AtomicOperation& operation,
                   std::size_t size, base::Uint128 before, base::Uint128 after) {
  complete_atomic(thread, object, size, operation.effect, order_of(operation.order));
  if (before != after) thread.runtime->note_progress();
  if (thread.runtime->step().trace() == nullptr || thread.spin.free_points > 0 ||
      object.is_constant) {
    return;
  }
  const std::string change =
      operation.effect == AtomicEffect::update ? value_text(before, size) + " to " : "";
  narrate(thread, operation.verb, &object, fmt::format(" ({}{})", change, value_text(after, size)));
}

template <class T, class Change>
T atomic(const volatile T* address, AtomicOperation operation, const void* caller,
         const Change& change) {
  auto* const variable = const_cast<volatile T*>(address);
  const Entry thread(caller);
  if (!thread) return change_atomically(variable, change);
  const bool loads = operation.effect == AtomicEffect::load;
  SyncObject& object = reach(*thread, address, "atomic", operation.verb,
                             loads ? Operation::Kind::read : Operation::Kind::write);
  const T old = *variable;
  if (!loads) *variable = change(old);
  finish_atomic(*thread, object, operation, sizeof(T), old, change(old));
  return old;
}

bool fails_spuriously(Thread& thread) {
  Runtime& runtime = *thread.runtime;
  if (thread.spurious_failures == runtime.options().spurious || runtime.must_be_fair() ||
      !runtime.step().fault("spurious-failure")) {
    return false;
  }
  ++thread.spurious_failures;
  return true;
}

template <class T>
bool compare_exchange(volatile T* address, T* expected, T desired, bool weak, int success_order,
                      int failure_order, const void* caller) {
  const T wanted = *expected;
  const Entry thread(caller);
  if (!thread) {
    *expected = change_atomically(address, [=](T old) { return old == wanted ? desired : old; });
    return *expected == wanted;
  }
  SyncObject& object = reach(*thread, address, "atomic", "compares and swaps");
  const T old = *address;
  if (old != wanted || (weak && fails_spuriously(*thread))) {
    *expected = old;
    const char* const verb = old != wanted ? "fails to swap" : "fails spuriously to swap";
    finish_atomic(*thread, object, {verb, AtomicEffect::load, failure_order}, sizeof(T), old, old);
    return false;
  }
  *address = desired;
  finish_atomic(*thread, object, {"swaps", AtomicEffect::update, success_order}, sizeof(T), old,
                desired);
  return true;
}

void annotate(const volatile void* address, bool releases, const void* caller) {
  const Entry thread(caller);
  if (!thread) return;
  memory::VectorClock& clock = thread->runtime->object_at(address_of(address), "atomic").clock;
  if (releases) {
    release(*thread, clock);
  } else {
    acquire(*thread, clock);
  }
}

}  // namespace
}  // namespace simcheck::detail::threads

namespace threads = simcheck::detail::threads;

#define SIMCHECK_CALLER __builtin_return_address(0)
#define SIMCHECK_READS(address, size) \
  threads::note_access(address, size, threads::memory::Access::read, SIMCHECK_CALLER)
#define SIMCHECK_WRITES(address, size) \
  threads::note_access(address, size, threads::memory::Access::write, SIMCHECK_CALLER)

#define SIMCHECK_ACCESS_HOOKS(size)                                                  \
  void __tsan_read##size(void* address) { SIMCHECK_READS(address, size); }           \
  void __tsan_write##size(void* address) { SIMCHECK_WRITES(address, size); }         \
  void __tsan_unaligned_read##size(void* address) { SIMCHECK_READS(address, size); } \
  void __tsan_unaligned_write##size(void* address) { SIMCHECK_WRITES(address, size); }

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define SIMCHECK_UPDATE_HOOK(bits, T, name, result)                                                \
  T __tsan_atomic##bits##_##name(volatile T* address, T value, int order) {                        \
    return threads::atomic<T>(address, {"changes", threads::AtomicEffect::update, order},          \
                              SIMCHECK_CALLER,                                                     \
                              [value]([[maybe_unused]] T old) { return static_cast<T>(result); }); \
  }

#define SIMCHECK_ATOMIC_HOOKS(bits, T)                                                            \
  T __tsan_atomic##bits##_load(const volatile T* address, int order) {                            \
    return threads::atomic<T>(address, {"loads", threads::AtomicEffect::load, order},             \
                              SIMCHECK_CALLER, [](T old) { return old; });                        \
  }                                                                                               \
  void __tsan_atomic##bits##_store(volatile T* address, T value, int order) {                     \
    threads::atomic<T>(address, {"stores", threads::AtomicEffect::store, order}, SIMCHECK_CALLER, \
                       [value](T) { return value; });                                             \
  }                                                                                               \
  SIMCHECK_UPDATE_HOOK(bits, T, exchange, value)                                                  \
  SIMCHECK_UPDATE_HOOK(bits, T, fetch_add, old + value)                                           \
  SIMCHECK_UPDATE_HOOK(bits, T, fetch_sub, old - value)                                           \
  SIMCHECK_UPDATE_HOOK(bits, T, fetch_and, (old & value))                                         \
  SIMCHECK_UPDATE_HOOK(bits, T, fetch_or, old | value)                                            \
  SIMCHECK_UPDATE_HOOK(bits, T, fetch_xor, old ^ value)                                           \
  SIMCHECK_UPDATE_HOOK(bits, T, fetch_nand, ~(old & value))                                       \
  int __tsan_atomic##bits##_compare_exchange_strong(volatile T* address, T* expected, T desired,  \
                                                    int success, int failure) {                   \
    return threads::compare_exchange<T>(address, expected, desired, false, success, failure,      \
                                        SIMCHECK_CALLER);                                         \
  }                                                                                               \
  int __tsan_atomic##bits##_compare_exchange_weak(volatile T* address, T* expected, T desired,    \
                                                  int success, int failure) {                     \
    return threads::compare_exchange<T>(address, expected, desired, true, success, failure,       \
                                        SIMCHECK_CALLER);                                         \
  }                                                                                               \
  T __tsan_atomic##bits##_compare_exchange_val(volatile T* address, T expected, T desired,        \
                                               int success, int failure) {                        \
    threads::compare_exchange<T>(address, &expected, desired, false, success, failure,            \
                                 SIMCHECK_CALLER);                                                \
    return expected;                                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

void __tsan_init() {
  static constinit bool checked = false;
  if (checked) return;
  checked = true;
  if (::dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr) {
    threads::machine::refuse_program(
        "this program is linked with ThreadSanitizer or another sanitizer, whose runtime "
        "simcheck_use_threads replaces; remove -fsanitize from its link options");
  }
}

void __tsan_func_entry(void* return_address) {
  if (const threads::Entry thread(return_address); thread) {
    thread->calls.push(threads::address_of(return_address));
  } else if (threads::function_entry_probe != nullptr) {
    threads::function_entry_probe(return_address);
  }
}

void __tsan_func_exit() {
  if (const threads::Entry thread(nullptr); thread) thread->calls.pop();
}

SIMCHECK_ACCESS_HOOKS(1)
SIMCHECK_ACCESS_HOOKS(2)
SIMCHECK_ACCESS_HOOKS(4)
SIMCHECK_ACCESS_HOOKS(8)
SIMCHECK_ACCESS_HOOKS(16)
void __tsan_read_range(void* address, std::size_t size) { SIMCHECK_READS(address, size); }
void __tsan_write_range(void* address, std::size_t size) { SIMCHECK_WRITES(address, size); }
void __tsan_vptr_read(void* pointer) { SIMCHECK_READS(pointer, sizeof(void*)); }

/// A destructor first stores the table that the object already has, which changes nothing.
void __tsan_vptr_update(void** pointer, void* table) {
  if (*pointer != table) SIMCHECK_WRITES(static_cast<void*>(pointer), sizeof(void*));
}

SIMCHECK_ATOMIC_HOOKS(8, std::uint8_t)
SIMCHECK_ATOMIC_HOOKS(16, std::uint16_t)
SIMCHECK_ATOMIC_HOOKS(32, std::uint32_t)
SIMCHECK_ATOMIC_HOOKS(64, std::uint64_t)
SIMCHECK_ATOMIC_HOOKS(128, simcheck::detail::base::Uint128)

void __tsan_atomic_thread_fence(int order) {
  if (const threads::Entry thread(SIMCHECK_CALLER); thread) {
    threads::fence(*thread, threads::order_of(order));
  } else {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  }
}

void __tsan_atomic_signal_fence(int /*order*/) {}

/// clang does not tell its hook that a swap is weak, so cmake/Threads.cmake has it ask this first.
int simcheck_swap_fails_spuriously() {
  const threads::Entry thread(SIMCHECK_CALLER);
  return thread && threads::fails_spuriously(*thread) ? 1 : 0;
}

// Libraries call these when they see that they are compiled for ThreadSanitizer.
void __tsan_acquire(void* address) { threads::annotate(address, false, SIMCHECK_CALLER); }
void __tsan_release(void* address) { threads::annotate(address, true, SIMCHECK_CALLER); }
void AnnotateHappensAfter(const char*, int, const volatile void* address) {
  threads::annotate(address, false, SIMCHECK_CALLER);
}
void AnnotateHappensBefore(const char*, int, const volatile void* address) {
  threads::annotate(address, true, SIMCHECK_CALLER);
}
// Of what they say about a mutex of their own, only the ordering matters here.
void __tsan_mutex_create(void*, unsigned) {}
void __tsan_mutex_destroy(void*, unsigned) {}
void __tsan_mutex_pre_lock(void*, unsigned) {}
void __tsan_mutex_post_lock(void* mutex, unsigned, int) {
  threads::annotate(mutex, false, SIMCHECK_CALLER);
}
int __tsan_mutex_pre_unlock(void* mutex, unsigned) {
  threads::annotate(mutex, true, SIMCHECK_CALLER);
  return 0;
}
void __tsan_mutex_post_unlock(void*, unsigned) {}
void __tsan_mutex_pre_signal(void*, unsigned) {}
void __tsan_mutex_post_signal(void*, unsigned) {}
void __tsan_mutex_pre_divert(void*, unsigned) {}
void __tsan_mutex_post_divert(void*, unsigned) {}
void __tsan_ignore_thread_begin() {}
void __tsan_ignore_thread_end() {}

// clang has hooks for the first three of these. g++ leaves them as plain calls, so the linker is
// told to send those here.
void* __real_memmove(void* to, const void* from, std::size_t size);
void* __real_memset(void* to, int byte, std::size_t size);
int __real_memcmp(const void* left, const void* right, std::size_t size);
std::size_t __real_strlen(const char* text);
char* __real_strcpy(char* to, const char* from);

void* __wrap_memmove(void* to, const void* from, std::size_t size) {
  SIMCHECK_READS(from, size);
  SIMCHECK_WRITES(to, size);
  return __real_memmove(to, from, size);
}

void* __wrap_memset(void* to, int byte, std::size_t size) {
  SIMCHECK_WRITES(to, size);
  return __real_memset(to, byte, size);
}

[[gnu::alias("__wrap_memmove")]] void* __wrap_memcpy(void*, const void*, std::size_t);
[[gnu::alias("__wrap_memmove")]] void* __tsan_memcpy(void*, const void*, std::size_t);
[[gnu::alias("__wrap_memmove")]] void* __tsan_memmove(void*, const void*, std::size_t);
[[gnu::alias("__wrap_memset")]] void* __tsan_memset(void*, int, std::size_t);

int __wrap_memcmp(const void* left, const void* right, std::size_t size) {
  SIMCHECK_READS(left, size);
  SIMCHECK_READS(right, size);
  return __real_memcmp(left, right, size);
}

std::size_t __wrap_strlen(const char* text) {
  const std::size_t size = __real_strlen(text);
  SIMCHECK_READS(text, size + 1);
  return size;
}

char* __wrap_strcpy(char* to, const char* from) {
  SIMCHECK_READS(from, __real_strlen(from) + 1);
  SIMCHECK_WRITES(to, __real_strlen(from) + 1);
  return __real_strcpy(to, from);
}

}  // extern "C"
