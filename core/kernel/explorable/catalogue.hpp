#pragma once

#include <deque>
#include <vector>

#include <simcheck/core/kernel/model/action.hpp>

namespace simcheck {

/// The parts of a state that something may touch, under names of the model's own choosing.
struct Footprint {
  /// For an action, this includes whatever decides whether it is enabled.
  Footprint& reads(Word part);
  Footprint& writes(Word part);

  /// Nothing was said, so anything may be touched.
  [[nodiscard]] bool unknown() const { return read.empty() && written.empty(); }

  std::vector<Word> read;
  std::vector<Word> written;
};

/// Every action that a model could ever offer. The model checker names those that it never saw
/// enabled, and uses their footprints for partial-order reduction.
class Catalogue {
 public:
  struct Entry {
    Action action;
    Footprint footprint;
  };

  Footprint& add(Word verb, Word first = {}, Word second = {}, Word third = {}, Word fourth = {});

  /// What the model's `check` reads.
  Footprint& check() { return check_; }
  [[nodiscard]] const Footprint& check() const { return check_; }

  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }

 private:
  std::deque<Entry> entries_;
  Footprint check_;
};

}  // namespace simcheck
