#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>

#include <simcheck/core/systems/threads/accesses.hpp>
#include <simcheck/core/systems/threads/interposers/interposers.hpp>
#include <simcheck/core/systems/threads/machine/modules.hpp>
#include <simcheck/core/systems/threads/memory/heap.hpp>
#include <simcheck/core/systems/threads/memory/snapshot.hpp>
#include <simcheck/core/systems/threads/runtime.hpp>

// There are three heaps. A thread of a run allocates from its own, the program's start-up from one
// that is put back after each run, and everyone else from glibc's. So does libc itself, always,
// since its global variables are not put back and would point into a heap that has been wiped.

extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* block);
}

namespace simcheck::detail::threads {
namespace {

/// Any real thread may free a block of the start-up heap.
class StartUpLock {
 public:
  StartUpLock() {
    while (held.test_and_set(std::memory_order_acquire)) continue;
  }
  StartUpLock(const StartUpLock&) = delete;
  StartUpLock& operator=(const StartUpLock&) = delete;
  ~StartUpLock() { held.clear(std::memory_order_release); }

 private:
  const base::HarnessScope scope_;
  static inline constinit std::atomic_flag held;
};

[[gnu::always_inline]] inline bool is_watched(const void* caller) {
  const auto address = reinterpret_cast<Address>(caller);
  return base::in_code_under_test && !machine::known_code.libc.contains(address) &&
         !machine::known_code.loader.contains(address);
}

[[gnu::always_inline]] inline bool is_ours(const void* block) {
  return machine::heaps.contains(reinterpret_cast<Address>(block));
}

/// Zeroed memory.
void* allocate_watched(std::size_t size, std::size_t alignment, const void* caller) {
  if (const Entry thread(caller); thread) {
    void* const block = allocate(*thread, size, alignment);
    if (block == nullptr) errno = ENOMEM;
    return block;
  }
  const StartUpLock lock;
  // libstdc++ itself asks only for its reserve for exceptions, which is large and never changes.
  if (!machine::known_code.cxx_library.contains(address_of(caller))) {
    if (void* block = memory::Snapshot::instance().allocate(size, alignment)) return block;
  }
  void* const block = __libc_memalign(alignment, size);
  return block != nullptr ? std::memset(block, 0, size) : nullptr;
}

[[gnu::always_inline]] inline void* allocate_any(std::size_t size, std::size_t alignment,
                                                 const void* caller) {
  if (is_watched(caller)) return allocate_watched(size, alignment, caller);
  return alignment <= alignof(std::max_align_t) ? __libc_malloc(size)
                                                : __libc_memalign(alignment, size);
}

std::size_t size_of_ours(const void* block) {
  const StartUpLock lock;
  memory::Heap* const heap = memory::Heap::holding(address_of(block));
  const memory::Block* const found =
      heap != nullptr ? heap->block_near(address_of(block)) : nullptr;
  return found != nullptr ? found->size : 0;
}

void free_slowly(void* block, const void* caller) {
  const Entry thread(caller);
  if (thread && is_ours(block)) {
    deallocate(*thread, address_of(block));
  } else if (!is_ours(block)) {
    // glibc will hand the block out again, and its next user does not race with this one.
    if (thread && block != nullptr) {
      thread->runtime->races.forget(address_of(block), ::malloc_usable_size(block));
    }
    __libc_free(block);
  } else if (!run_in_progress) {
    const StartUpLock lock;
    memory::Snapshot::instance().deallocate(address_of(block));
  }
}

[[gnu::always_inline]] inline void free_any(void* block, const void* caller) {
  if (base::in_code_under_test || is_ours(block)) {
    free_slowly(block, caller);
  } else {
    __libc_free(block);
  }
}

[[gnu::always_inline]] inline void* allocate_or_throw(std::size_t size, std::size_t alignment,
                                                      const void* caller) {
  // Whatever libstdc++ makes with `new` at start-up, such as a string's text, is the program's.
  if (base::in_code_under_test && own_thread == nullptr) caller = nullptr;
  for (;;) {
    if (void* block = allocate_any(size, alignment, caller)) return block;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}

}  // namespace
}  // namespace simcheck::detail::threads

namespace threads = simcheck::detail::threads;

extern "C" {

void* malloc(std::size_t size) noexcept {
  return threads::allocate_any(size, 1, __builtin_return_address(0));
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  std::size_t total = 0;
  if (!threads::is_watched(__builtin_return_address(0)) ||
      __builtin_mul_overflow(count, size, &total)) {
    return __libc_calloc(count, size);
  }
  return threads::allocate_watched(total, 1, __builtin_return_address(0));
}

void free(void* block) noexcept { threads::free_any(block, __builtin_return_address(0)); }

void* realloc(void* block, std::size_t size) noexcept {
  const void* const caller = __builtin_return_address(0);
  if (block == nullptr) return threads::allocate_any(size, 1, caller);
  if (!threads::is_ours(block)) return __libc_realloc(block, size);
  void* const moved = size > 0 ? threads::allocate_any(size, 1, caller) : nullptr;
  if (moved == nullptr && size > 0) return nullptr;
  if (moved != nullptr) {
    const simcheck::detail::base::HarnessScope scope;
    std::memcpy(moved, block, std::min(size, threads::size_of_ours(block)));
  }
  threads::free_any(block, caller);
  return moved;
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return threads::allocate_any(size, alignment, __builtin_return_address(0));
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return threads::allocate_any(size, alignment, __builtin_return_address(0));
}

int posix_memalign(void** result, std::size_t alignment, std::size_t size) noexcept {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void* const block = threads::allocate_any(size, alignment, __builtin_return_address(0));
  if (block == nullptr) return ENOMEM;
  *result = block;
  return 0;
}

std::size_t malloc_usable_size(void* block) noexcept {
  if (threads::is_ours(block)) return threads::size_of_ours(block);
  return SIMCHECK_REAL(malloc_usable_size)(block);
}

}  // extern "C"

// libstdc++'s own would do, but then every block would seem to be freed by libstdc++. They are
// weak, since a program may have its own.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of functions.
#define SIMCHECK_NEW_AND_DELETE(new_operator, delete_operator)                              \
  [[gnu::weak]] void* new_operator(std::size_t size) {                                      \
    return threads::allocate_or_throw(size, 1, __builtin_return_address(0));                \
  }                                                                                         \
  [[gnu::weak]] void* new_operator(std::size_t size, std::align_val_t alignment) {          \
    return threads::allocate_or_throw(size, static_cast<std::size_t>(alignment),            \
                                      __builtin_return_address(0));                         \
  }                                                                                         \
  [[gnu::weak]] void delete_operator(void* block) noexcept {                                \
    threads::free_any(block, __builtin_return_address(0));                                  \
  }                                                                                         \
  [[gnu::weak]] void delete_operator(void* block, std::size_t) noexcept {                   \
    threads::free_any(block, __builtin_return_address(0));                                  \
  }                                                                                         \
  [[gnu::weak]] void delete_operator(void* block, std::align_val_t) noexcept {              \
    threads::free_any(block, __builtin_return_address(0));                                  \
  }                                                                                         \
  [[gnu::weak]] void delete_operator(void* block, std::size_t, std::align_val_t) noexcept { \
    threads::free_any(block, __builtin_return_address(0));                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

SIMCHECK_NEW_AND_DELETE(operator new, operator delete)
SIMCHECK_NEW_AND_DELETE(operator new[], operator delete[])
