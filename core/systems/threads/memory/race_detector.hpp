#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <simcheck/core/systems/threads/memory/address_table.hpp>
#include <simcheck/core/systems/threads/memory/call_stack.hpp>
#include <simcheck/core/systems/threads/memory/vector_clock.hpp>

namespace simcheck::detail::threads::memory {

/// One thread's use of some bytes of an aligned word.
struct Access {
  enum Kind : std::uint8_t { read = 0, write = 1, atomic_read = 2, atomic_write = 3, free = 5 };

  [[nodiscard]] bool writes() const { return (kind & write) != 0; }
  [[nodiscard]] bool is_atomic() const { return (kind & atomic_read) != 0; }

  VectorClock::Epoch epoch = 0;
  Site site = Site::none;
  std::uint32_t step = 0;
  std::uint16_t thread = 0;
  std::uint8_t bytes = 0;  // A bit for each; 0 if this is no access at all.
  Kind kind = read;
};

/// Finds two accesses to the same bytes, not both reads and not both atomic, of which neither
/// happens before the other. It remembers four accesses to each word, as ThreadSanitizer does.
class RaceDetector {
 public:
  struct Race {
    Address address = 0;
    Access earlier;
    Access later;
  };

  /// Notes an access by the thread whose clock is `clock`. Returns the first race that it is part
  /// of, which lasts until the next call, or null.
  const Race* note(Address address, std::size_t size, Access access, const VectorClock& clock);

  /// For memory that will be handed out again.
  void forget(Address address, std::size_t size);

 private:
  static constexpr std::size_t word_size = 8;
  static constexpr std::size_t page_size = 256;

  using Cell = std::array<Access, 4>;
  using Page = std::array<std::uint32_t, page_size / word_size>;  // Indices of cells, from 1.

  /// Null if no access to the word is known and `create` is false.
  Cell* cell_of(Address word, bool create);
  static const Access* note_in(Cell& cell, const Access& access, const VectorClock& clock,
                               Access& rival);

  AddressTable<std::uint32_t> page_indices_;  // From 1.
  std::vector<Page> pages_;
  std::vector<Cell> cells_;
  Race race_;
};

}  // namespace simcheck::detail::threads::memory
