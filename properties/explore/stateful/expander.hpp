#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/properties/explore/reduction/canonical_form.hpp>
#include <simcheck/properties/explore/stateful/model_copy.hpp>

namespace simcheck::detail::explore::stateful {

/// One thread's copy of the model, which finds the successors of packed states.
///
/// To the search, a state is the model's together with its goals: each `eventually` stated so far,
/// and whether it has been met. Under `--symmetry`, states that differ only in the names of nodes
/// have one fingerprint and one identity. No fingerprint is 0.
class Expander {
 public:
  /// Begins in the state of one of the problem's starts. Use it on one thread at a time.
  explicit Expander(const Problem& problem, std::size_t start = 0);

  // These are about the current state: the start, the one entered, or where a step from that led.

  [[nodiscard]] std::uint64_t fingerprint() { return with_goals(stepper_->fingerprint()); }
  /// In an exact search, that of the state whose fingerprint was last given. Otherwise it is empty.
  [[nodiscard]] fields::Bytes identity() const { return identity_.result(); }
  [[nodiscard]] std::uint64_t instance_fingerprint() const { return copy_.instance_fingerprint(); }
  void pack(fields::Packer& packer) const {
    packer.number(goals_.size());
    if (!goals_.empty()) pack_goals(packer);
    stepper_->pack(packer);
  }

  /// Goes to a state, `depth` steps from the start, and lists its actions, of which there are none
  /// if it is out of bounds. There is a `failure()` if a run can end there and fail. The packed
  /// bytes must last until the next call.
  void enter(fields::Unpacker& unpacker, std::uint64_t depth);

  // These describe the state that was entered.
  [[nodiscard]] const Actions& enabled() const { return enabled_; }
  [[nodiscard]] std::optional<Word> unmet_goal() const;

  static constexpr std::uint64_t unchanged = explorable::Stepper::unchanged;

  /// Calls `visit(fingerprint)` in each state that an action can lead to, until that returns false.
  /// The fingerprint may be `unchanged`, and means nothing unless the step `arrived()`.
  template <class Visit>
  bool for_each_outcome(const Action& action, const Visit& visit) {
    do {
      if (!visit(try_step(action))) {
        choices_.set({});
        return false;
      }
    } while (choices_.advance());
    return true;
  }

  // These describe the last step.
  [[nodiscard]] const std::optional<model::Failure>& failure() const {
    return copy_.context.failure;
  }
  /// False if it failed, or if the model gave up on it.
  [[nodiscard]] bool arrived() const { return !failure() && !abandoned_; }
  [[nodiscard]] const EveryChoice::Outcome& outcome() const { return choices_.outcome(); }
  [[nodiscard]] const std::vector<FairAnswer>& fair_answers() const {
    return choices_.fair_answers();
  }

  /// `Step::current()` must give this while the model runs.
  [[nodiscard]] Step& step() { return copy_.step; }

  /// Whether to note every property and fault that is met, which is slow.
  void list_names(bool listing);
  /// Whether each step is within a crash trap of its own, as it is at first. That is slow too, so
  /// the search traps whole blocks until one crashes.
  void trap_each_step(bool careful);

  [[nodiscard]] bool has_met_goals() const { return has_met_goals_; }

  /// What it has met. Call this once, at the end.
  [[nodiscard]] Evidence take_evidence();

 private:
  using Goals = std::vector<std::pair<Word, bool>>;  // In order of key.

  [[gnu::always_inline]] std::uint64_t try_step(const Action& action) {
    model::StepContext& context = copy_.context;
    context.failure.reset();
    abandoned_ = false;
    if (action.fault) ++copy_.tally.faults[action.verb];
    std::uint64_t fingerprint = unchanged;
    try {
      fingerprint = careful_ ? try_trapped_step(action) : stepper_->try_step(action, copy_.step);
    } catch (...) {
      abandoned_ = !copy_.fail_by_exception();
    }
    const bool plain = is_plain_ && context.goals.empty() && !context.undecided;
    return plain ? fingerprint : after_step(action, fingerprint);
  }

  std::uint64_t try_trapped_step(const Action& action);
  std::uint64_t after_step(const Action& action, std::uint64_t fingerprint);
  std::uint64_t with_goals(std::uint64_t fingerprint);
  std::uint64_t up_to_symmetry();
  void absorb_goals(const base::WordMap<bool>& stated);
  void pack_goals(fields::Packer& packer) const;
  void look_around();
  void judge_end();
  void destroy_a_copy();
  void note_enabled();
  void note_unseen_verbs();

  const Problem* problem_;
  Evidence evidence_;
  EveryChoice choices_;
  ModelCopy copy_;
  explorable::Stepper* stepper_;
  Actions enabled_;

  Goals entered_goals_;
  Goals goals_;
  std::optional<Ticks> end_of_time_;  // Set if no step but a fault may move the time on from here.

  bool has_met_goals_ = false;
  bool careful_ = true;
  bool abandoned_ = false;
  bool has_plain_options_;  // The stepper's fingerprint needs nothing done to it.
  bool is_plain_ = false;   // And there are no goals, and no end of time.

  explorable::IdentityWriter identity_;
  explorable::TokenStream tokens_;
  reduction::CanonicalForm canonical_;

  std::vector<std::pair<std::uint64_t, const Action*>> unseen_;  // Of the catalogue, by key.
  std::bitset<1024> unseen_verbs_;  // A filter, which spares most actions a look among those.
};

}  // namespace simcheck::detail::explore::stateful
