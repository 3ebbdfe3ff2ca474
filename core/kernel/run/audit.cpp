#include <algorithm>
#include <bit>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/run/audit.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>

namespace simcheck::detail::run {
namespace {

std::uint64_t state_hash_of(const Run& run) {
  return run.instance() != nullptr ? run.instance()->fingerprint({}) : 0;
}

/// The first line at which two texts differ, which is all that is known of a model's own format.
text::Change first_different_line(std::string_view original, std::string_view copy) {
  const auto common = std::ranges::mismatch(original, copy).in1 - original.begin();
  const std::size_t start = original.substr(0, static_cast<std::size_t>(common)).rfind('\n') + 1;
  const auto line = [start](std::string_view text) {
    return std::string(text.substr(start, text.find('\n', start) - start));
  };
  return {"the saved text", line(original), line(copy)};
}

std::string describe_difference(const Value& original, const Value& copy) {
  if (original == copy) return "what they did differs, so some state is not saved";
  const text::Change change = original.kind == Value::Kind::atom
                                  ? first_different_line(original.text, copy.text)
                                  : text::changes_between(original, copy).front();
  return fmt::format("they differ in {}\nexpected: {}\nactual:   {}", change.path, change.before,
                     change.after);
}

/// Whether a step is among the first 512, which is most of most runs, or among the ever fewer after
/// them. Looking at a large state after every step of a long run would cost the product of the two.
bool is_sampled(std::uint64_t step) {
  constexpr std::uint64_t all_up_to = 512;
  // Ten doublings then add fewer looks than the first 512 steps have.
  constexpr std::uint64_t looks_per_doubling = 32;
  return step < all_up_to || step % (std::bit_floor(step) / looks_per_doubling) == 0;
}

/// The text that an audit may still write. Saving a state costs its size, and so does hashing it.
class Budget {
 public:
  explicit Budget(std::uint64_t bytes) : left_(bytes), unlimited_(bytes == unlimited_audit) {}

  [[nodiscard]] bool is_spent() const { return left_ == 0; }
  void spend(std::uint64_t bytes) { left_ -= std::min(left_, bytes); }

  /// A model that saves no state spends nothing, so the budget cannot limit the looks at it.
  [[nodiscard]] bool allows_a_look_at(const Run& run) const {
    return unlimited_ || (run.type().saves_state && !is_spent()) || is_sampled(run.events());
  }

 private:
  std::uint64_t left_;
  bool unlimited_;
};

/// What the step just taken did, and the state that it left if that was looked at.
struct StepHashes {
  std::uint64_t step = 0;
  std::optional<std::uint64_t> state;

  [[nodiscard]] bool matches(const Run& run) const {
    return step == run.last_step_hash() && (!state || *state == state_hash_of(run));
  }
};

class HashLog final : public Watcher {
 public:
  explicit HashLog(const Budget& budget) : budget_(&budget) {}

  void after_step(Run& run) override {
    StepHashes& latest = hashes.emplace_back(StepHashes{run.last_step_hash()});
    if (!budget_->allows_a_look_at(run)) return;
    latest.state = state_hash_of(run);
    if (run.instance() != nullptr && !run.failure() && !run.rejected()) run.instance()->verify();
  }

  std::vector<StepHashes> hashes;  // The start, then each step.

 private:
  const Budget* budget_;
};

/// After each step, restores a twin from text. The twin must be equal, and stay so over the next.
class RoundTrips final : public Watcher {
 public:
  /// `log` must see each step first.
  RoundTrips(const HashLog& log, Budget& budget) : log_(&log), budget_(&budget) {}

  void after_step(Run& run) override {
    if (!run.type().saves_state || run.failure() || run.rejected() || budget_->is_spent()) return;
    try {
      if (twin_) step_twin(run);
      if (!run.failure()) restore_twin(run);
    } catch (const std::exception& error) {
      fail(run, fmt::format("the model's own snapshot was refused: {}", error.what()));
    }
  }

 private:
  void step_twin(Run& run) {
    RecordedStep step = run.steps().back();
    step.cause.reset();  // The twin never saw the earlier steps, so it goes by rank.
    if (!twin_->follow(step)) {
      fail(run, "the restored copy cannot take this step");
    } else if (const auto& failure = twin_->failure()) {
      fail(run,
           fmt::format("only the restored copy fails {}\n{}", failure->property, failure->message));
    } else if (!log_->hashes.back().matches(*twin_)) {
      fail(run, "the original and a restored copy took this step, and " + difference(run));
    }
  }

  void restore_twin(Run& run) {
    const Value state = run.instance()->save();
    const RunOptions options = {.recording = false, .tally = &ignored_};
    const bool is_own_text = state.kind == Value::Kind::atom;
    if (is_own_text) {
      budget_->spend(state.text.size());
      twin_.emplace(run, state, options);
    } else {
      text_.clear();
      text::append_text(text_, state);
      budget_->spend(text_.size());
      twin_.emplace(run, text::parse_value(text_), options);
    }
    // The hash of a field list leaves out bookkeeping, which only saving it again can compare. A
    // model's own format is slow to write, and what it loses it mostly loses at every step, so it
    // is saved again only after steps 1, 2, 4, 8 and so on.
    const bool saves_again = !is_own_text || std::has_single_bit(run.events());
    if (state_hash_of(*twin_) != log_->hashes.back().state ||
        (saves_again && twin_->instance()->save() != state)) {
      fail(run, "a copy was restored after this step, and " + difference(run));
    }
  }

  [[nodiscard]] std::string difference(const Run& run) const {
    return describe_difference(run.instance()->save(), twin_->instance()->save());
  }

  static void fail(Run& run, std::string message) {
    run.fail({std::string(model::round_trip_property), std::move(message)});
  }

  const HashLog* log_;
  Budget* budget_;
  model::Tally ignored_;
  std::optional<Run> twin_;
  std::string text_;
};

/// The number of the first step that goes differently a second time; 0 is the start.
std::optional<std::size_t> first_difference(const model::ModelType& type, const Record& record,
                                            const std::vector<StepHashes>& hashes,
                                            model::Heartbeat* heartbeat) {
  SIMCHECK_ASSERT(hashes.size() == record.steps.size() + 1);
  Run run(type, record.setup, {.min_steps = record.steps.size(), .heartbeat = heartbeat});
  run.start_as(record.start);
  if (!hashes[0].matches(run)) return 0;
  for (std::size_t i = 0; i < record.steps.size(); ++i) {
    if (!run.can_step() || !run.follow(record.steps[i]) || !hashes[i + 1].matches(run))
      return i + 1;
  }
  return std::nullopt;
}

}  // namespace

Audit audit(const model::ModelType& type, const Execution& execute, RunOptions options,
            std::uint64_t text_budget) {
  Budget budget(text_budget);
  HashLog log(budget);
  RoundTrips round_trips(log, budget);
  model::Heartbeat* const heartbeat = options.heartbeat;
  options.watchers.insert(options.watchers.begin(), {&log, &round_trips});
  Audit result{execute(std::move(options))};
  result.complete = !budget.is_spent();

  Record& record = result.outcome.record;
  if (const auto step = first_difference(type, record, log.hashes, heartbeat)) {
    record.steps.resize(*step);
    record.loop.reset();
    record.digest.reset();
    record.failure = model::Failure{
        std::string(model::replay_property),
        fmt::format("{} went differently when the same record ran again; the usual causes are a "
                    "global or static variable, a real clock, and order by address",
                    *step == 0 ? "the start" : fmt::format("step {}", *step))};
    result.outcome.events = *step;
  }
  return result;
}

}  // namespace simcheck::detail::run
