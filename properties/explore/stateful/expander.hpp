#pragma once

#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/run/run.hpp>
#include <simcheck/properties/explore/every_choice.hpp>
#include <simcheck/properties/explore/problem.hpp>
#include <simcheck/properties/explore/reduction/canonical_form.hpp>

namespace simcheck::detail::explore::stateful {

/// One thread's copy of the model, which finds the successors of packed states.
///
/// To the search, a state is the model's together with its goals: each `eventually` stated so far,
/// and whether it has been met. A state's name is its fingerprint, or what stands for that under
/// `--exact` and `--symmetry`. No name is 0.
class Expander {
 public:
  /// Starts the model, which must not fail there. Use it on one thread at a time.
  explicit Expander(const Problem& problem);

  /// Of the state that the model is in.
  [[nodiscard]] std::uint64_t name() { return name_from(stepper_->fingerprint()); }
  [[nodiscard]] std::uint64_t fingerprint() const {
    return instance_->fingerprint(instance_->time_frame());
  }
  void pack(fields::Packer& packer) const {
    packer.number(goals_.size());
    if (!goals_.empty()) pack_goals(packer);
    stepper_->pack(packer);
  }

  /// Goes to a state, `depth` steps from the start, and lists its actions. Returns what fails if a
  /// run ends there. The packed bytes must last until the next call.
  std::optional<model::Failure> enter(fields::Unpacker& unpacker, std::uint64_t depth);

  // These describe the state that was entered.
  [[nodiscard]] const Actions& enabled() const { return enabled_; }
  [[nodiscard]] std::optional<Word> unmet_goal() const;

  static constexpr std::uint64_t unchanged = 0;

  /// Calls `visit(name)` with the model in each state that an action can lead to, until that
  /// returns false. The name may be `unchanged`, and means nothing if there is a `failure()`.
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

  [[nodiscard]] const std::optional<model::Failure>& failure() const { return context_.failure; }
  [[nodiscard]] const EveryChoice::Outcome& outcome() const { return choices_.outcome(); }

  /// `Step::current()` must give this while the model runs.
  [[nodiscard]] Step& step() { return step_; }

  /// Whether to note every property and fault that is met, which is slow.
  void list_names(bool listing) {
    context_.listing = listing;
    context_.noting |= listing;
  }
  /// Whether a crash is a failure of the step that it happens in, as it is at first. That is slow
  /// too, so the search traps whole blocks until one crashes.
  void trap_each_step(bool careful);

  [[nodiscard]] Evidence evidence();

 private:
  using Goals = std::vector<std::pair<Word, bool>>;  // In order of key.

  [[gnu::always_inline]] std::uint64_t try_step(const Action& action) {
    context_.failure.reset();
    if (action.fault) ++tally_.faults[action.verb];
    std::uint64_t fingerprint = explorable::Stepper::unchanged;
    try {
      fingerprint = careful_ ? try_trapped_step(action) : stepper_->try_step(action, step_);
    } catch (...) {
      note_exception();
    }
    const bool plain = names_are_fingerprints_ && goals_.empty() && context_.goals.empty();
    return plain ? fingerprint : name_after_step(fingerprint);
  }

  std::uint64_t try_trapped_step(const Action& action);
  std::uint64_t name_after_step(std::uint64_t fingerprint);
  std::uint64_t name_from(std::uint64_t fingerprint);
  void absorb_goals(const base::WordMap<bool>& stated);
  void pack_goals(fields::Packer& packer) const;
  void note_exception();
  void look_around();
  void note_enabled();
  void note_unseen_verbs();
  [[nodiscard]] bool is_idle();
  void judge_end();

  const Problem* problem_;
  model::Tally tally_;
  Evidence evidence_;
  run::Run run_;  // Builds, starts and owns the model.
  model::Instance* instance_ = nullptr;
  std::unique_ptr<explorable::Stepper> stepper_;
  EveryChoice choices_;
  model::StepContext context_{tally_};
  Step step_{context_};
  Actions enabled_;

  Goals entered_goals_;
  Goals goals_;

  bool careful_ = true;
  bool names_are_fingerprints_;
  explorable::TokenStream outline_;
  reduction::CanonicalForm canon_;
  std::vector<std::pair<std::uint64_t, const Action*>> unseen_;  // Of the catalogue, by key.
  std::bitset<1024> unseen_verbs_;  // A filter, which spares most actions a look among those.
};

}  // namespace simcheck::detail::explore::stateful
