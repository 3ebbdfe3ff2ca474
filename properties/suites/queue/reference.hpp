#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <simcheck/core/systems/queue/state.hpp>

namespace simcheck::detail::simlab {

/// A queue that is slow and plainly right. It shares the real one's data types and none of its
/// code: it has no heap, counts what the real one derives, and draws from `std::minstd_rand`.
class ReferenceQueue {
 public:
  explicit ReferenceQueue(const Config& config);
  explicit ReferenceQueue(Snapshot state) : state_(std::move(state)) {}

  /// The job must be acceptable.
  void submit(const Job& job);

  /// What the next step will do; nothing if there is none, or if it must be refused.
  [[nodiscard]] std::optional<Transition> next() const;

  /// Requires a next step.
  void step();

  [[nodiscard]] const Snapshot& state() const { return state_; }

 private:
  Snapshot state_;
};

}  // namespace simcheck::detail::simlab
