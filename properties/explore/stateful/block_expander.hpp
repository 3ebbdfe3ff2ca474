#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include <simcheck/properties/explore/reduction/stubborn_sets.hpp>
#include <simcheck/properties/explore/stateful/batch.hpp>
#include <simcheck/properties/explore/stateful/expander.hpp>
#include <simcheck/properties/explore/stateful/storage/recent.hpp>
#include <simcheck/properties/explore/stateful/storage/visited.hpp>

namespace simcheck::detail::explore::stateful {

/// Gives states the keys by which the waiting graph knows them. Any thread may call.
class VertexKeys {
 public:
  explicit VertexKeys(bool exact) {
    if (exact) numbered_.emplace(1, true);
  }

  /// That of the expander's current state, whose fingerprint it has just given.
  std::uint64_t key_of(const Expander& expander, std::uint64_t fingerprint) {
    if (!numbered_) return fingerprint;
    const std::scoped_lock lock(mutex_);
    return numbered_->number_of(fingerprint, expander.identity());
  }

 private:
  std::mutex mutex_;
  std::optional<Visited> numbered_;
};

/// One thread's part in a search: it turns blocks into candidates.
class alignas(64) BlockExpander {
 public:
  BlockExpander(const Problem& problem, const Visited& visited, VertexKeys& keys,
                std::size_t shards);

  /// What to look for in a block.
  enum class Scope : std::uint8_t {
    everything,
    last_level,  // Steps from here are too deep to count, and only show that the search is cut.
    endings,     // A step has failed already, and only a run that ends here would be shorter.
  };

  /// It must get its blocks in the order in which their candidates are inserted, and always on the
  /// same thread of the pool. The table must not change meanwhile.
  void expand(Batch& batch, Scope scope, std::size_t thread);

  [[nodiscard]] Expander& expander() { return expander_; }

 private:
  struct Source {
    std::uint16_t place = 0;
    std::uint64_t key = 0;  // Known only if the state has an unmet goal.
    Scope scope = Scope::everything;
  };

  void expand_states(Batch& batch, Scope scope, std::size_t thread);
  template <bool Plain>
  bool follow(Batch& batch, const Source& source, std::size_t action);
  void follow_reduced(Batch& batch, const Source& source);
  void follow_waiting(Batch& batch, Source source);
  void note_failure(Batch& batch, const Source& source, std::size_t action);
  void offer(Batch& batch, const Source& source, std::size_t action, std::uint64_t fingerprint);

  Monitor* monitor_;
  Expander expander_;
  const Visited* visited_;
  VertexKeys* keys_;
  std::size_t shards_;
  std::size_t ranks_;
  bool exact_;
  RecentStates recent_;
  std::optional<reduction::StubbornSets> stubborn_;

  model::Heartbeat own_heartbeat_ = 0;
  model::Heartbeat* heartbeat_ = nullptr;
};

}  // namespace simcheck::detail::explore::stateful
