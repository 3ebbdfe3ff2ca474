#include <fmt/format.h>

#include <simcheck/core/systems/threads/accesses.hpp>
#include <simcheck/core/systems/threads/findings.hpp>
#include <simcheck/core/systems/threads/machine/modules.hpp>
#include <simcheck/core/systems/threads/memory/heap.hpp>
#include <simcheck/core/systems/threads/memory/snapshot.hpp>
#include <simcheck/core/systems/threads/runtime.hpp>

namespace simcheck::detail::threads {
namespace {

using memory::Access;

bool is_bad(Address address, std::size_t size) {
  return machine::heaps.contains(address) && !memory::Heap::is_allocated(address, size);
}

[[gnu::noinline]] void handle_race(Thread& thread, const memory::RaceDetector::Race& race) {
  const Runtime& runtime = *thread.runtime;
  RacyInstructions& racy = RacyInstructions::instance();
  if (racy.learning) {
    racy.add(thread.caller);
    racy.add(memory::stack_of(race.earlier.site).front());
  } else if (!is_suppressed(runtime, race)) {
    report_race(thread, race);
  }
}

void detect_races(Thread& thread, Address address, std::size_t size, Access::Kind kind) {
  Runtime& runtime = *thread.runtime;
  if (!runtime.options().races && !RacyInstructions::instance().learning) return;
  // What `main` does before it starts a thread happens before everything else.
  if (runtime.threads().size() == 1) return;
  const Access access = {thread.clock[thread.index],
                         thread.calls.site_of(thread.caller),
                         runtime.step().number(),
                         thread.index,
                         0,
                         kind};
  if (const auto* race = runtime.races.note(address, size, access, thread.clock)) [[unlikely]] {
    handle_race(thread, *race);
  }
}

/// A plain access as a scheduling point. Neighbouring bytes count as the same object.
[[gnu::noinline]] void stop_before_access(Thread& thread, Address address, bool writes,
                                          std::int64_t weight) {
  constexpr Address word_mask = 7;
  Runtime& runtime = *thread.runtime;
  SyncObject& variable = runtime.object_at(address, "variable");
  const char* const verb = writes ? "writes" : "reads";
  runtime.point(thread, {verb, &variable, writes ? Operation::Kind::write : Operation::Kind::read},
                weight);
  if (writes) {
    runtime.step().writes(address & ~word_mask);
  } else {
    runtime.step().reads(address & ~word_mask);
  }
  if (runtime.step().trace() != nullptr && thread.spin.free_points <= 0) {
    narrate(thread, verb, &variable);
  }
}

bool acquires(MemoryOrder order) {
  return order != MemoryOrder::relaxed && order != MemoryOrder::release;
}

bool releases(MemoryOrder order) { return order >= MemoryOrder::release; }

}  // namespace

RacyInstructions& RacyInstructions::instance() {
  static RacyInstructions instructions;
  return instructions;
}

void access_memory(Thread& thread, Address address, std::size_t size, Access::Kind kind) {
  const bool writes = kind == Access::write;
  if (RacyInstructions::instance().contains(thread.caller)) [[unlikely]] {
    stop_before_access(thread, address, writes, 1);
  } else if (thread.spin.note_access(address)) [[unlikely]] {
    // A thousand plain accesses take about as long as ten operations on a lock.
    stop_before_access(thread, address, writes, 10);
  }
  if (is_bad(address, size)) [[unlikely]] {
    report_bad_address(thread, fmt::format("{} {} bytes", writes ? "writes" : "reads", size),
                       address);
  }
  if (writes && !thread.fiber->memory().contains(address)) thread.runtime->note_progress();
  detect_races(thread, address, size, kind);
}

SyncObject& reach(Thread& thread, const volatile void* address, const char* kind, const char* verb,
                  Operation::Kind effect) {
  Runtime& runtime = *thread.runtime;
  SyncObject& object = runtime.object_at(address_of(address), kind);
  object.kind = kind;
  if (object.is_constant) return object;
  runtime.point(thread, {verb, &object, effect});
  if (effect == Operation::Kind::read) {
    runtime.step().reads(object.address);
  } else {
    runtime.step().writes(object.address);
  }
  if (is_bad(object.address, 1)) [[unlikely]] {
    report_bad_address(thread, fmt::format("uses the {}", kind), object.address);
  }
  // A wild pointer crashes here, as it would in the real call.
  [[maybe_unused]] const char first = *static_cast<const volatile char*>(address);
  return object;
}

void reach_again(Thread& thread, SyncObject& object) {
  thread.runtime->step().writes(object.address);
  if (is_bad(object.address, 1)) {
    report_bad_address(thread, fmt::format("uses the {}", object.kind), object.address);
  }
}

/// The object's clock is what its release sequence has published. A store begins a new sequence,
/// and an update continues the present one.
void complete_atomic(Thread& thread, SyncObject& object, std::size_t size, AtomicEffect effect,
                     MemoryOrder order) {
  if (effect != AtomicEffect::store) {
    (acquires(order) ? thread.clock : thread.for_acquire_fence).join(object.clock);
  }
  detect_races(thread, object.address, size,
               effect == AtomicEffect::load ? Access::atomic_read : Access::atomic_write);
  if (effect == AtomicEffect::load) return;
  object.is_constant = false;
  const memory::VectorClock& published = releases(order) ? thread.clock : thread.at_release_fence;
  if (effect == AtomicEffect::store) {
    object.clock = published;
  } else {
    object.clock.join(published);
  }
  if (releases(order)) thread.clock.advance(thread.index);
}

void fence(Thread& thread, MemoryOrder order) {
  if (acquires(order)) acquire(thread, thread.for_acquire_fence);
  if (releases(order)) release(thread, thread.at_release_fence);
}

void* allocate(Thread& thread, std::size_t size, std::size_t alignment) {
  thread.runtime->note_progress();
  void* const block =
      memory::Heap::at(thread.index).allocate(size, alignment, thread.calls.site_of(thread.caller));
  // No machine could give a terabyte. For less, failing would be our limit and not the program's.
  constexpr std::size_t impossible = std::size_t{1} << 40;
  if (block == nullptr && size < impossible) {
    report_unmodelled(thread, "allocates more than 2 GiB in all in one run");
  }
  return block;
}

void deallocate(Thread& thread, Address address) {
  memory::Heap* const heap = memory::Heap::holding(address);
  if (RacyInstructions::instance().contains(thread.caller)) {
    stop_before_access(thread, address, true, 1);
  }
  memory::Block* const found = heap != nullptr ? heap->block_near(address) : nullptr;
  if (found == nullptr || found->address != address || found->freed) {
    report_bad_free(thread, address, found);
  }
  memory::Block& block = *found;
  // A prebuilt library may have counted its references with atomic operations that we cannot see.
  if (machine::known_code.program.contains(thread.caller)) {
    detect_races(thread, address, block.size, Access::free);
  }
  thread.runtime->note_progress();
  block.freed_at = thread.calls.site_of(thread.caller);
  block.freed_by = thread.index;
  memory::Heap::set_freed(block, true);
  if (heap == &memory::Heap::of_start_up()) {
    memory::Snapshot::instance().note_freed(block);
  } else {
    memory::Heap::drop_contents(block);
  }
}

}  // namespace simcheck::detail::threads
