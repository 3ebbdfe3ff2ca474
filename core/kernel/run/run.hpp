#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/model/instance.hpp>
#include <simcheck/core/kernel/run/record.hpp>

namespace simcheck::detail::run {

class Run;

/// Follows a recorded run, to trace it, audit it or keep its steps safe from a crash.
class Watcher {
 public:
  Watcher() = default;
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  virtual ~Watcher() = default;

  /// The last of `run.steps()` is about to be applied.
  virtual void before_step(Run& /*run*/) {}
  /// That step has gained a choice or its time.
  virtual void during_step(Run& /*run*/) {}
  /// It has been applied and checked. Also called for the start, when there are no steps yet.
  virtual void after_step(Run& /*run*/) {}
};

struct RunOptions {
  bool recording = true;  // Keep the steps. Watchers need it.
  bool listing = false;   // Note in the tally every property and fault that is met.
  std::optional<std::uint64_t> max_steps = {};  // Cuts the run off sooner than the model would.
  model::Tally* tally = nullptr;
  Trace* trace = nullptr;
  model::Heartbeat* heartbeat = nullptr;
  std::vector<Watcher*> watchers = {};
};

/// One execution of a model, step by step. An exception from the model fails the run.
class Run final : private model::ChoiceSource {
 public:
  /// The plan must be valid. `type` and what `options` points to must outlive the run.
  Run(const model::ModelType& type, Setup setup, RunOptions options = {});

  // Call one of these four first.

  /// With a scheduler, the start's delays are random.
  void start(Scheduler* scheduler = nullptr);
  /// Throws InputError if the snapshot does not fit the model.
  void resume(const Snapshot& snapshot);
  /// Goes on from a state that `original` saved, with its plan and bug in place of this run's own.
  void resume_beside(const Run& original, const Value& state);
  /// A whole random run on the fast path, with no record and no digest.
  void run_unrecorded(Scheduler& scheduler);

  /// Neither failed, ended nor cut off.
  [[nodiscard]] bool can_step() const { return !context_.failure && !ended_ && events() < limit_; }

  // Each of these requires `can_step()`.

  /// Applies an enabled action, with `source` behind its choices.
  void take(const Action& action, model::ChoiceSource& source);
  /// Tolerant replay of one step. False, with nothing done, if no like action is enabled.
  bool follow(const RecordedStep& wanted);
  /// These take a step, or else end the run and return false.
  bool step_at_random(Scheduler& scheduler);
  bool step_calmly();

  /// Ends the run if nothing but faults can happen.
  void end_if_idle();
  void fail(model::Failure failure) { context_.fail(std::move(failure)); }

  /// Valid until the next call to any member.
  const Actions& enabled(Word only_verb = {});

  [[nodiscard]] Snapshot snapshot() const;
  /// What has happened so far. The run is left without its steps.
  Record take_record();

  [[nodiscard]] const model::ModelType& type() const { return *type_; }
  [[nodiscard]] const Setup& setup() const { return setup_; }
  /// Null if the model's constructor threw.
  [[nodiscard]] model::Instance* instance() const { return instance_.get(); }
  [[nodiscard]] model::StepContext& context() { return context_; }
  [[nodiscard]] const std::vector<RecordedStep>& steps() const { return steps_; }
  [[nodiscard]] std::uint64_t events() const { return events_; }
  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] const std::optional<model::Failure>& failure() const { return context_.failure; }
  [[nodiscard]] std::uint64_t digest() const { return digest_of(chains_); }
  [[nodiscard]] std::uint64_t last_step_hash() const { return last_step_hash_; }

 private:
  std::int64_t answer(const model::ChoiceRequest& request) override;

  template <class Call>
  void guarded(const Call& call);
  void create();
  void apply(const Action& action, std::uint32_t rank, model::ChoiceSource& source);
  void end();
  void notify(void (Watcher::*event)(Run&));
  void find_like(const Action& action);
  [[nodiscard]] std::size_t best_match(const RecordedStep& wanted) const;
  std::optional<Action> arbitrary_ordinary_action();
  std::uint64_t steps_of(Word actor) { return chains_[actor].length; }

  const model::ModelType* type_;
  Setup setup_;
  RunOptions options_;
  std::optional<model::Tally> own_tally_;
  model::Heartbeat own_heartbeat_ = 0;
  model::StepContext context_;
  Step step_{context_};
  std::unique_ptr<model::Instance> instance_;

  std::uint64_t events_ = 0;
  std::uint64_t limit_ = 0;
  bool ended_ = false;
  Chains chains_;
  std::uint64_t last_step_hash_ = 0;
  std::vector<RecordedStep> steps_;
  std::vector<std::uint32_t> followed_ids_;  // By step number, the id of the step that it followed.

  // The step in progress.
  model::ChoiceSource* source_ = nullptr;
  std::uint64_t choices_hash_ = 0;
  std::vector<std::pair<Word, std::uint32_t>> occurrences_;

  Actions enabled_;
  std::vector<const Action*> like_;  // Oldest first.
};

}  // namespace simcheck::detail::run
