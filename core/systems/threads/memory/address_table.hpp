#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/base/hash.hpp>

namespace simcheck::detail::threads::memory {

/// A map from addresses, or other keys that are not 0, that is cheap enough for every access to
/// memory. Nothing is ever erased.
template <class T>
class AddressTable {
 public:
  /// The reference lasts until the next key is added.
  T& operator[](std::uint64_t key) {
    Slot* slot = &slot_of(key);
    if (slot->key == key) [[likely]] {
      return slot->value;
    }
    if (2 * ++size_ > slots_.size()) {
      grow();
      slot = &slot_of(key);
    }
    slot->key = key;
    return slot->value;
  }

  T* find(std::uint64_t key) {
    Slot& slot = slot_of(key);
    return slot.key == key ? &slot.value : nullptr;
  }

  [[nodiscard]] bool empty() const { return size_ == 0; }

 private:
  struct Slot {
    std::uint64_t key = 0;
    T value = {};
  };

  Slot& slot_of(std::uint64_t key) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t index = ((key * base::golden_gamma) >> 32) & mask;
    while (slots_[index].key != key && slots_[index].key != 0) index = (index + 1) & mask;
    return slots_[index];
  }

  [[gnu::noinline]] void grow() {
    for (Slot& slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
      if (slot.key != 0) slot_of(slot.key) = std::move(slot);
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(32);
  std::size_t size_ = 0;
};

}  // namespace simcheck::detail::threads::memory
