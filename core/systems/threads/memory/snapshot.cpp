#include <dlfcn.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <simcheck/core/systems/threads/machine/modules.hpp>
#include <simcheck/core/systems/threads/memory/snapshot.hpp>

namespace simcheck::detail::threads::memory {
namespace {

/// The head of glibc's list of open streams, newest first.
std::FILE* newest_stream() {
  static auto* const list = static_cast<std::FILE**>(::dlsym(RTLD_DEFAULT, "_IO_list_all"));
  return list != nullptr ? *list : nullptr;
}

/// A thread that crashed or blocked within stdio still holds the stream's lock, which in glibc is
/// two integers and a pointer.
void break_lock(std::FILE* stream) {
  if (stream->_lock != nullptr) std::memset(stream->_lock, 0, (2 * sizeof(int)) + sizeof(void*));
}

/// Puts `rand` and `drand48` where a new process has them, without the cost of seeding.
void reset_random_numbers() {
  using State = std::array<char, 128>;
  alignas(int) static State fresh;
  alignas(int) static State spare;
  alignas(int) static State in_use;
  [[maybe_unused]] static const bool seeded =
      ::initstate(1, fresh.data(), fresh.size()) != nullptr &&
      ::initstate(1, spare.data(), spare.size()) != nullptr;
  ::setstate(spare.data());
  in_use = fresh;
  ::setstate(in_use.data());
  std::array<unsigned short, 3> zeros = {};
  ::seed48(zeros.data());
}

}  // namespace

Snapshot& Snapshot::instance() {
  // Never destroyed, since the destructors of global variables still free their blocks.
  static Snapshot& snapshot = *new Snapshot;
  return snapshot;
}

Snapshot::Descriptors Snapshot::probe_descriptors() {
  Descriptors descriptors = {};
  for (int number = 0; pollfd & descriptor : descriptors) descriptor.fd = number++;
  ::poll(descriptors.data(), descriptors.size(), 0);
  return descriptors;
}

void Snapshot::list_ranges() {
  // One copy of the dead bytes between two near blocks is faster than two copies.
  constexpr std::size_t widest_gap = 256;
  ranges_ = machine::program_globals();
  ranges_.push_back(extra_);
  const std::size_t fixed = ranges_.size();
  for (const Block& block : Heap::of_start_up().blocks()) {
    if (block.freed) continue;
    if (ranges_.size() == fixed || block.address - ranges_.back().end > widest_gap) {
      ranges_.push_back({block.address, block.address});
    }
    ranges_.back().end = block.address + block.size;
  }
}

void* Snapshot::allocate(std::size_t size, std::size_t alignment) {
  constexpr std::size_t most_blocks = 4'000'000;
  Heap& heap = Heap::of_start_up();
  void* const block =
      heap.blocks().size() < most_blocks ? heap.allocate(size, alignment, Site::none) : nullptr;
  complete_ = complete_ && block != nullptr;
  ranges_.clear();
  return block;
}

void Snapshot::deallocate(Address address) {
  Heap& heap = Heap::of_start_up();
  Block* const block = Heap::holding(address) == &heap ? heap.block_near(address) : nullptr;
  if (block == nullptr) return;
  Heap::set_freed(*block, true);
  Heap::drop_contents(*block);
  ranges_.clear();
}

void Snapshot::save() {
  if (ranges_.empty()) list_ranges();
  std::size_t size = 0;
  for (const machine::Range range : ranges_) size += range.size();
  contents_.resize(size);
  char* next = contents_.data();
  for (const machine::Range range : ranges_) {
    next = std::copy_n(machine::pointer_to<char>(range.begin), range.size(), next);
  }
  streams_.clear();
  for (std::FILE* stream = newest_stream(); stream != nullptr; stream = stream->_chain) {
    streams_.push_back(stream);
  }
  descriptors_ = probe_descriptors();
  reset_random_numbers();
}

void Snapshot::restore() {
  close_new_files();
  const char* next = contents_.data();
  for (const machine::Range range : ranges_) {
    std::copy_n(next, range.size(), machine::pointer_to<char>(range.begin));
    next += range.size();
  }
  for (const Address address : freed_) {
    Heap::set_freed(*Heap::of_start_up().block_near(address), false);
  }
  freed_.clear();
  reset_random_numbers();
}

void Snapshot::flush_new_streams() const {
  for (std::FILE* stream = newest_stream(); stream != nullptr; stream = stream->_chain) {
    if (std::ranges::find(streams_, stream) == streams_.end()) std::fflush(stream);
  }
}

void Snapshot::close_new_files() {
  for (std::FILE* stream = newest_stream(); stream != nullptr;) {
    std::FILE* const next = stream->_chain;
    break_lock(stream);
    if (std::ranges::find(streams_, stream) == streams_.end()) {
      // What it has buffered is lost, as it is when a process dies. Its descriptor is closed below,
      // if it is a real one.
      ::__fpurge(stream);
      stream->_fileno = -1;
      std::fclose(stream);
    }
    stream = next;
  }
  for (const pollfd& now : probe_descriptors()) {
    if ((descriptors_[now.fd].revents & ~now.revents & POLLNVAL) != 0) ::close(now.fd);
  }
}

}  // namespace simcheck::detail::threads::memory
