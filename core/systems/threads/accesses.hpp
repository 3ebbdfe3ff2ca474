#pragma once

#include <cstddef>
#include <cstdint>

#include <simcheck/core/systems/threads/memory/race_detector.hpp>
#include <simcheck/core/systems/threads/thread.hpp>

// What the code under test does with memory: plain and atomic accesses, allocating and freeing.
namespace simcheck::detail::threads {

/// Whether a Process has been started and not yet destroyed.
inline constinit bool run_in_progress = false;

void access_memory(Thread& thread, Address address, std::size_t size, memory::Access::Kind kind);

/// A scheduling point before an operation on the object at that address, which must then be valid.
SyncObject& reach(Thread& thread, const volatile void* address, const char* kind, const char* verb,
                  Operation::Kind effect = Operation::Kind::write);

/// For a thread that has waited: the object may have been freed in the meantime.
void reach_again(Thread& thread, SyncObject& object);

/// Whatever was released to `clock` happens before what the thread does next.
inline void acquire(Thread& thread, const memory::VectorClock& clock) { thread.clock.join(clock); }

/// What the thread has done so far happens before whoever acquires `clock`.
inline void release(Thread& thread, memory::VectorClock& clock) {
  clock.join(thread.clock);
  thread.clock.advance(thread.index);
}

/// As the compiler passes them, in the order of std::memory_order.
enum class MemoryOrder : std::uint8_t { relaxed, consume, acquire, release, acq_rel, seq_cst };
enum class AtomicEffect : std::uint8_t { load, store, update };

/// The ordering that an atomic operation brings about, once it has been done.
void complete_atomic(Thread& thread, SyncObject& object, std::size_t size, AtomicEffect effect,
                     MemoryOrder order);
void fence(Thread& thread, MemoryOrder order);

/// Zeroed memory from the thread's heap; null for a size that no heap could hold.
void* allocate(Thread& thread, std::size_t size, std::size_t alignment);
/// The address must be in `machine::heaps`.
void deallocate(Thread& thread, Address address);

/// The instructions that have been seen in a race that is not reported. Each is a scheduling point,
/// or the search would never see what the race can do.
class RacyInstructions {
 public:
  static RacyInstructions& instance();

  [[nodiscard]] bool contains(Address instruction) {
    return !known_.empty() && known_.find(instruction) != nullptr;
  }
  void add(Address instruction) { known_[instruction] = true; }
  void clear() { known_ = {}; }

  /// They are added only in a fixed series of trial runs, so that every run of a search and every
  /// replay has the same points.
  bool learning = false;

 private:
  memory::AddressTable<bool> known_;
};

}  // namespace simcheck::detail::threads
