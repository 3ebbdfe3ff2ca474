#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/model/instance.hpp>
#include <simcheck/core/kernel/run/choice_recorder.hpp>
#include <simcheck/core/kernel/run/record.hpp>

// A run is one execution of a model, step by step. Its driver says which action comes next, and
// which ChoiceSource answers the step's choices: a scheduler, a recorded step, the calm answers or
// an enumeration. The Run applies the action, checks the properties, and writes down what happened
// as a Record (record.hpp), with a digest of it all (digest.hpp). Watchers follow along.
//
//     replay.hpp           whole runs: from a record, from a seed, or calm throughout
//     audit.hpp            a run that also checks snapshots and determinism at every step
//     trace_recorder.hpp   a run as people read it
//
// A search spends nearly all its time in `advance`, which records nothing. Only a run that fails is
// run again, from its seed, with a record.
namespace simcheck::detail::run {

class Run;

/// Follows a run, to trace it, audit it or keep its steps safe from a crash. All but `on_failure`
/// need a run that is recording.
class Watcher {
 public:
  Watcher() = default;
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  virtual ~Watcher() = default;

  /// `run.start_choices()` has gained a choice.
  virtual void during_start(Run& /*run*/) {}
  /// The last of `run.steps()` is about to be applied.
  virtual void before_step(Run& /*run*/) {}
  /// That step has gained a choice or its time.
  virtual void during_step(Run& /*run*/) {}
  /// It has been applied and checked. Also called for the start, when there are no steps yet.
  virtual void after_step(Run& /*run*/) {}
  /// The run has just failed. The model's code is perhaps still in the middle of a step.
  virtual void on_failure(Run& /*run*/) {}
};

struct RunOptions {
  bool recording = true;        // Keep the steps.
  bool listing = false;         // Note in the tally every property and fault that is met.
  std::uint64_t min_steps = 0;  // Lets the run go on this far, whatever the model's own limit.
  std::optional<std::uint64_t> max_steps = {};  // Cuts the run off sooner than either would.
  model::Tally* tally = nullptr;
  Trace* trace = nullptr;
  model::Heartbeat* heartbeat = nullptr;
  std::vector<Watcher*> watchers = {};
};

/// An exception from the model fails the run.
class Run final : private model::FailureListener {
 public:
  /// A run that has yet to be started or resumed. The plan must be valid. `type` and what `options`
  /// points to must outlive the run.
  Run(const model::ModelType& type, Setup setup, RunOptions options = {});

  /// A run that goes on from a state which `original` saved, with its plan and bug.
  Run(const Run& original, const Value& state, RunOptions options);

  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  /// Builds and starts the model, with `source` behind its choices. Without one they are calm.
  void start(model::ChoiceSource* source = nullptr);

  /// The same, with the choices of a record's start.
  void start_as(const std::optional<RecordedStep>& recorded);

  /// In place of starting. Throws InputError if the snapshot does not fit the model.
  void resume(const Snapshot& snapshot);

  /// Neither failed, rejected, ended nor cut off.
  [[nodiscard]] bool can_step() const { return is_open() && events_ < limit_; }

  // Each of these requires `can_step()`.

  /// Applies an enabled action, with `source` behind its choices.
  void take(const Action& action, model::ChoiceSource& source);

  /// Tolerant replay of one step. False, with nothing done, if no like action is enabled.
  bool follow(const RecordedStep& wanted);

  /// These take a step, or else end the run and return false.
  bool step_at_random(Scheduler& scheduler);
  bool step_calmly();

  // The fast path, which keeps no record and no digest. It takes the same course as `start` and
  // `step_at_random` would with the same schedulers.

  void start_unrecorded(Scheduler& scheduler);

  /// Takes random steps for as long as it can, but none past the one numbered `last`.
  void advance(Scheduler& scheduler, std::uint64_t last, model::StepObserver* observer = nullptr);

  /// A whole run, from its start to `end_if_idle`.
  void run_unrecorded(Scheduler& scheduler);

  /// For when the driver has no more steps to take. Ends the run if nothing but faults can happen.
  /// Otherwise, if it has reached the model's limit, the tally learns what it was cut off without.
  void end_if_idle();

  /// Destroys the model. What its destructor states counts only if the run came to its end, since
  /// a mock that was stopped half way would complain of any code.
  void close();

  void fail(const model::Failure& failure) { context_.fail(failure); }

  /// From now on, what each step reads and writes is appended there. Null stops that.
  void collect_accesses(std::vector<model::Access>* accesses) {
    context_.environment.accesses = accesses;
  }

  /// Valid until the next call to any member.
  const Actions& enabled(Word only_verb = {});

  [[nodiscard]] Snapshot snapshot() const;

  /// What has happened so far. The run is left without its steps.
  Record take_record();

  [[nodiscard]] const model::ModelType& type() const { return *type_; }
  [[nodiscard]] const Setup& setup() const { return setup_; }
  /// Null if the model's constructor threw, and once the run is closed.
  [[nodiscard]] model::Instance* instance() const { return instance_.get(); }
  [[nodiscard]] const model::Judgement& judgement() const { return context_; }
  [[nodiscard]] const model::StepResult& last_result() const { return context_.result; }
  /// Empty if the start made the calm choices.
  [[nodiscard]] const std::optional<RecordedStep>& start_choices() const { return start_; }
  [[nodiscard]] const std::vector<RecordedStep>& steps() const { return steps_; }
  [[nodiscard]] std::uint64_t events() const { return events_; }
  [[nodiscard]] bool ended() const { return stage_ == Stage::ended; }
  [[nodiscard]] bool rejected() const { return stage_ == Stage::rejected; }
  [[nodiscard]] bool cut_off() const { return stage_ == Stage::cut_off; }
  [[nodiscard]] const std::optional<model::Failure>& failure() const { return context_.failure; }
  [[nodiscard]] std::uint64_t digest() const { return digest_of(chains_); }
  [[nodiscard]] std::uint64_t last_step_hash() const { return last_step_hash_; }

 private:
  enum class Stage : std::uint8_t { unstarted, running, ended, rejected, cut_off };

  void on_failure() override { notify(&Watcher::on_failure); }

  [[nodiscard]] bool is_open() const { return stage_ == Stage::running && !context_.failure; }

  template <class Call>
  void guarded(const Call& call);
  void create();
  void apply(const Action& action, std::uint32_t rank, model::ChoiceSource& source);
  void end();
  void notify(void (Watcher::*event)(Run&));
  void find_like(const Action& action);
  [[nodiscard]] std::size_t best_match(const RecordedStep& wanted) const;
  [[nodiscard]] std::uint32_t rank_of(std::size_t like) const;
  std::optional<Action> arbitrary_ordinary_action();
  std::uint64_t steps_of(Word actor) { return chains_[actor].length; }
  [[nodiscard]] Setup recorded_setup() const;

  const model::ModelType* type_;
  Setup setup_;
  RunOptions options_;
  std::optional<model::Tally> own_tally_;
  model::Heartbeat own_heartbeat_ = 0;

  model::StepContext context_;
  Step step_{context_};
  std::unique_ptr<model::Instance> instance_;
  Stage stage_ = Stage::unstarted;
  std::uint64_t events_ = 0;
  std::uint64_t limit_ = 0;

  Chains chains_;
  std::uint64_t last_step_hash_ = 0;
  std::optional<RecordedStep> start_;
  std::vector<RecordedStep> steps_;
  std::vector<std::uint32_t> followed_ids_;  // By step number, the id of the step that it followed.

  // The step in progress.
  ChoiceRecorder choices_;
  Actions enabled_;
  std::vector<const Action*> like_;  // Oldest first.
};

}  // namespace simcheck::detail::run
