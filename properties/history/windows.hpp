#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <simcheck/properties/history/problem.hpp>

// Parts of a history that can be searched by themselves.
//
// A call of unknown outcome may take effect at any later time, so a search of a long history has
// ever more of them to try, and its cost grows with the square of the length. But whatever follows
// a blind write, which overwrites the state without looking at it, depends on nothing before it.
// An order can thus be built a window at a time, and a failure can be proved near where it arises.
namespace simcheck::detail::history {

/// The history as it stood just after `last`. What returned later becomes optional.
std::vector<Call> cut_after(std::span<const Call> calls, EventNumber last);

/// The calls that could follow a blind write, which is the `writes`th last to return before
/// `event`, up to `last`. If they have no order then the history has none. Empty if there are not
/// so many writes.
std::vector<Call> recent_calls(std::span<const Call> calls, std::size_t writes, EventNumber event,
                               EventNumber last);

/// Builds an order of all the calls from those of overlapping windows. It never goes back on a
/// window, so if one has no order, the history may still have one.
class SlidingWindow {
 public:
  /// Each window takes in `size` more calls.
  SlidingWindow(std::span<const Call> calls, std::size_t size);

  /// Calls of unknown outcome seldom act long after they were made, so at first the old ones are
  /// left out.
  [[nodiscard]] std::vector<Call> calls(bool with_old_calls) const;

  /// Takes an order of `calls()`, and moves on. Returns false if it has no blind write to go on
  /// from.
  bool advance(const Order& order);

  [[nodiscard]] bool is_finished() const { return finished_; }
  Order take_order() { return std::move(order_); }

 private:
  [[nodiscard]] std::size_t index_of(OperationId id) const;
  void take_in_more();

  std::span<const Call> calls_;
  std::size_t size_;
  std::size_t end_ = 0;                // The calls from here on are in no window yet.
  std::vector<std::size_t> unplaced_;  // Before the end, in order of invocation.
  std::vector<std::size_t> old_;       // Optional, and set aside.
  std::optional<std::size_t> first_;   // The blind write with which the window starts.
  std::vector<bool> placed_;
  Order order_;
  bool finished_ = false;
};

}  // namespace simcheck::detail::history
