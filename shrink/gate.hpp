#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include <simcheck/shrink/shrink.hpp>
#include <simcheck/shrink/size.hpp>

namespace simcheck::detail::shrink {

/// Thrown by the gate, to end whichever pass is running.
struct OutOfBudget {};

/// Runs each candidate, and keeps what really happened if that is smaller and fails in the same
/// way.
class Gate {
 public:
  Gate(run::Record failing, const fields::Shape& plan_shape, Runner run,
       std::function<bool()> out_of_budget);

  /// If it returns true, `best()` has changed, perhaps to something much shorter than the
  /// candidate.
  bool offer(const run::Record& candidate);

  /// Makes the result of a run the best, even if it is larger. It must fail in the same way.
  void restart_from(run::Record failing);

  /// Step `i` of it has the id `i + 1`.
  [[nodiscard]] const run::Record& best() const { return best_; }
  [[nodiscard]] const std::vector<run::RecordedStep>& steps() const { return best_.steps; }
  [[nodiscard]] const RecordSize& size() const { return size_; }
  [[nodiscard]] const fields::Shape& plan_shape() const { return *plan_shape_; }
  [[nodiscard]] std::uint64_t accepted() const { return accepted_; }

  [[nodiscard]] Shrunk result(bool minimal) const;

 private:
  void note_other(run::Record record);

  const fields::Shape* plan_shape_;
  Runner run_;
  std::function<bool()> out_of_budget_;
  model::Failure target_;
  run::Record best_;
  RecordSize size_;
  std::vector<run::Record> others_;
  std::unordered_set<std::uint64_t> tried_;
  std::uint64_t forgotten_ = 0;
  std::uint64_t accepted_ = 0;
};

}  // namespace simcheck::detail::shrink
