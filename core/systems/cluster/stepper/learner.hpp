#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <simcheck/core/systems/cluster/stepper/live_cluster.hpp>

namespace simcheck::detail::cluster::stepper {

/// What a step or a call of `check` said to its Step. Few are distinct, so effects share them.
struct Statements {
  model::Tally tally;
  base::WordMap<bool> goals;
  std::optional<model::Failure> failure;
  SIMCHECK_FIELDS(tally, goals, failure)

  std::uint64_t uses = 0;  // How many times the search has taken an effect with these.
};

/// A step of the compact state, for the learner to run.
struct Lesson {
  Memo::Key key;
  Action action;
  world::Slot event = world::no_slot;  // The one that it takes, drops or duplicates.
  NodeBits keyed = 0;                  // The nodes whose parts are in the key.
  NodeBits touched = 0;                // The nodes that it can change.
  bool keyed_on_world = false;         // Otherwise the key has only the world's setting.
  Ticks time = 0;
};

/// Runs the real code on a state, sees what it looks at and what it does, and tells the memo.
class Learner final : private model::ChoiceSource {
 public:
  Learner(LiveCluster& live, Memo& memo, const explorable::StepperSetup& setup);

  /// The first choices get `answers`, which the memo has asked for already.
  const Effect& learn_step(const CompactState& state, const Lesson& lesson,
                           std::span<const std::int64_t> answers);
  const Effect& learn_check(const CompactState& state, Memo::Key key);

  /// By number.
  [[nodiscard]] std::vector<Statements>& statements() { return statements_; }

 private:
  std::int64_t answer(const model::ChoiceRequest& request) override;

  template <class Call>
  std::uint32_t observe(NodeBits keyed, const Call& call);
  void note_reads();
  void depend_on(NodeId node);

  LiveCluster* live_;
  Memo* memo_;
  explorable::StepperSetup setup_;
  std::vector<Statements> statements_;
  std::unordered_map<std::string, std::uint32_t> numbers_;  // Of statements, by their packed bytes.
  fields::Packer packer_;

  // The call in progress.
  const CompactState* state_ = nullptr;
  std::optional<Ticks> time_;
  std::span<const std::int64_t> answers_;
  std::vector<NodeId> reads_;
  NodeBits seen_ = 0;
  std::vector<Dependency> dependencies_;
};

}  // namespace simcheck::detail::cluster::stepper
