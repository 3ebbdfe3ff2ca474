#pragma once

#include <poll.h>

#include <array>
#include <cstdio>
#include <vector>

#include <simcheck/core/systems/threads/machine/layout.hpp>
#include <simcheck/core/systems/threads/memory/heap.hpp>

namespace simcheck::detail::threads::memory {

/// All that a run could leave behind for the next: global variables, what was allocated at
/// start-up, open streams and descriptors, and the state of `rand`. Copying it back is many times
/// as fast as a fork for each run.
class Snapshot {
 public:
  /// There is one, so that its buffers serve every run.
  static Snapshot& instance();

  /// Has this memory saved too, as are the variables that a test's body captures.
  void set_extra(machine::Range range) {
    extra_ = range;
    ranges_.clear();
  }

  /// For the program's start-up. Null once so much has been allocated that runs would crawl.
  void* allocate(std::size_t size, std::size_t alignment);
  /// Outside a run, for a block of any of our heaps.
  void deallocate(Address address);
  /// False if `allocate` has ever had to refuse.
  [[nodiscard]] bool is_complete() const { return complete_; }

  void save();
  /// May be called several times for one `save`.
  void restore();

  /// A run has freed this block of the start-up heap, which the next must find in place.
  void note_freed(Block& block) { freed_.push_back(block.address); }

  /// Writes out what the streams that the run opened have buffered, as `exit` does.
  void flush_new_streams() const;

 private:
  /// Descriptors past this are not looked after. The lowest free one is always used first, so a run
  /// must hold that many at once to leak any.
  static constexpr std::size_t watched_descriptors = 64;
  using Descriptors = std::array<pollfd, watched_descriptors>;

  static Descriptors probe_descriptors();
  void list_ranges();
  void close_new_files();

  machine::Range extra_;
  bool complete_ = true;
  std::vector<machine::Range> ranges_;  // Empty when they must be listed again.
  std::vector<char> contents_;
  std::vector<Address> freed_;
  std::vector<std::FILE*> streams_;
  Descriptors descriptors_ = {};
};

}  // namespace simcheck::detail::threads::memory
