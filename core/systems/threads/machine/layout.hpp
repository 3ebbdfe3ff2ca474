#pragma once

#include <cstddef>
#include <cstdint>

// Where the heaps and stacks of a run's threads lie. The addresses are fixed, so that code which
// orders or hashes pointers behaves in a replay as it did in the search.
namespace simcheck::detail::threads::machine {

using Address = std::uintptr_t;

inline Address address_of(const volatile void* pointer) {
  return reinterpret_cast<Address>(pointer);
}

template <class T = void>
T* pointer_to(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

struct Range {
  Address begin = 0;
  Address end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  /// Always inlined, since the allocator asks before it may call anything.
  [[nodiscard, gnu::always_inline]] bool contains(Address address) const {
    return address - begin < end - begin;
  }
};

/// How many threads one run may start. Each has a stack and a heap of its own.
inline constexpr std::size_t most_threads = 4000;

// Linux puts nothing between 32 and 49 TiB unless it is asked to.
inline constexpr std::size_t heap_stride = std::size_t{1} << 32;
inline constexpr Range heaps = {Address{32} << 40,
                                (Address{32} << 40) + ((most_threads + 1) * heap_stride)};

/// A stack is as large as glibc's default. The rest of its stride stays unmapped, as a guard.
inline constexpr std::size_t stack_size = std::size_t{8} << 20;
inline constexpr std::size_t stack_stride = 2 * stack_size;
inline constexpr Range stacks = {Address{48} << 40,
                                 (Address{48} << 40) + (most_threads * stack_stride)};

/// An offset that keeps the busy ends of many stacks or heaps out of the same cache sets.
constexpr std::size_t cache_colour(std::size_t index) { return (index % 61) * 1088; }

/// Maps zeroed memory that takes no room until it is touched. Ends the process if it cannot.
void map_at(Range range);

/// Says on standard error why real threads cannot be tested in this program, and ends it.
[[noreturn]] void refuse_program(const char* reason);

}  // namespace simcheck::detail::threads::machine
