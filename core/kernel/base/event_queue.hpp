#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace simcheck::detail::base {

struct IgnorePosition {
  void operator()(const auto& /*event*/, std::size_t /*position*/) const {}
};

/// A min-heap of pending events. `Before` must be a total order, so that ties never depend on the
/// heap's layout. Four children to a node halve its depth, and the least is found without branches.
///
/// An owner that cancels events passes `placed`, which is told each event's new position.
template <class Event, class Before = std::less<>, class Allocator = std::allocator<Event>>
class EventQueue {
 public:
  [[nodiscard]] bool empty() const { return heap_.empty(); }
  [[nodiscard]] std::size_t size() const { return heap_.size(); }
  [[nodiscard]] std::size_t capacity() const { return heap_.capacity(); }
  [[nodiscard]] const Event& top() const { return heap_.front(); }
  const Event& operator[](std::size_t position) const { return heap_[position]; }

  /// In heap order.
  [[nodiscard]] auto begin() const { return heap_.begin(); }
  [[nodiscard]] auto end() const { return heap_.end(); }

  void reserve(std::size_t count) { heap_.reserve(count); }
  void clear() { heap_.clear(); }

  template <class Placed = IgnorePosition>
  void push(Event event, const Placed& placed = {}) {
    heap_.push_back(event);
    rise(heap_.size() - 1, std::move(event), placed);
  }

  template <class Placed = IgnorePosition>
  Event pop(const Placed& placed = {}) {
    return remove(0, placed);
  }

  template <class Placed = IgnorePosition>
  Event remove(std::size_t position, const Placed& placed = {}) {
    Event removed = std::move(heap_[position]);
    Event last = position + 1 < heap_.size() ? std::move(heap_.back()) : removed;
    heap_.pop_back();
    if (position < heap_.size()) replace(position, std::move(last), placed);
    return removed;
  }

  /// Cheaper than a removal and a push.
  template <class Placed = IgnorePosition>
  void replace(std::size_t position, Event event, const Placed& placed = {}) {
    rise(sink_hole(position, placed), std::move(event), placed);
  }

 private:
  static constexpr std::size_t arity = 4;

  /// Most events belong near the leaves, so the hole goes all the way down before one is compared.
  template <class Placed>
  std::size_t sink_hole(std::size_t hole, const Placed& placed) {
    const std::size_t size = heap_.size();
    for (std::size_t first = (hole * arity) + 1; first < size; first = (hole * arity) + 1) {
      std::size_t least = first;
      if (first + arity <= size) {
        least = earlier(earlier(first, first + 1), earlier(first + 2, first + 3));
      } else {
        for (std::size_t child = first + 1; child < size; ++child) least = earlier(least, child);
      }
      heap_[hole] = std::move(heap_[least]);
      placed(heap_[hole], hole);
      hole = least;
    }
    return hole;
  }

  template <class Placed>
  void rise(std::size_t hole, Event event, const Placed& placed) {
    while (hole > 0 && before_(event, heap_[(hole - 1) / arity])) {
      const std::size_t parent = (hole - 1) / arity;
      heap_[hole] = std::move(heap_[parent]);
      placed(heap_[hole], hole);
      hole = parent;
    }
    heap_[hole] = std::move(event);
    placed(heap_[hole], hole);
  }

  /// Arithmetic, because a branch here would be mispredicted half the time.
  [[nodiscard]] std::size_t earlier(std::size_t left, std::size_t right) const {
    return left + ((right - left) & -static_cast<std::size_t>(before_(heap_[right], heap_[left])));
  }

  std::vector<Event, Allocator> heap_;
  [[no_unique_address]] Before before_;
};

}  // namespace simcheck::detail::base
