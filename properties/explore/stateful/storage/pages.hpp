#pragma once

#include <cstddef>
#include <utility>

namespace simcheck::detail::explore::stateful {

/// Zeroed memory straight from the system, which costs nothing until it is touched and is given
/// back at once when it is freed. Each function that takes a size throws std::bad_alloc.
class Pages {
 public:
  Pages() = default;
  Pages(Pages&& other) noexcept
      : start_(std::exchange(other.start_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  /// Uses huge pages where the system has them. A probe into a large table then costs one cache
  /// miss, and no walk of the page table.
  static Pages for_table(std::size_t bytes);

  /// Keeps the contents, which may move.
  void grow(std::size_t bytes);

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(start_);
  }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace simcheck::detail::explore::stateful
