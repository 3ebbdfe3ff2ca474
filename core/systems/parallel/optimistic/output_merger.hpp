#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include <simcheck/core/systems/parallel/event.hpp>

namespace simcheck::detail::parallel::optimistic {

/// Puts the outputs of committed events, which come from every worker, back in order.
class OutputMerger {
 public:
  using Listener = std::function<void(const Output&)>;
  using Batch = std::multimap<Stamp, Output>;

  OutputMerger(unsigned workers, Listener listener)
      : listener_(std::move(listener)), bounds_(workers) {}

  [[nodiscard]] bool has_listener() const { return listener_ != nullptr; }

  /// Takes the rest of a worker's outputs from before `bound`, and releases those from before every
  /// worker's bound.
  void add(unsigned worker, Stamp bound, Batch& outputs);

 private:
  Listener listener_;

  std::mutex mutex_;
  std::vector<Stamp> bounds_;
  Batch held_;
  bool listener_threw_ = false;
};

}  // namespace simcheck::detail::parallel::optimistic
