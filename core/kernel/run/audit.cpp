#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/fields/scanner.hpp>
#include <simcheck/core/kernel/run/audit.hpp>

namespace simcheck::detail::run {
namespace {

std::uint64_t state_hash_of(const Run& run) {
  return run.instance() != nullptr ? run.instance()->fingerprint({}) : 0;
}

/// The step just taken, with the state that it left.
std::uint64_t footprint_of(const Run& run) {
  return base::combine(run.last_step_hash(), state_hash_of(run));
}

/// The first line at which two texts differ, which is all that is known of a model's own format.
fields::Change first_different_line(std::string_view original, std::string_view copy) {
  const auto common = std::ranges::mismatch(original, copy).in1 - original.begin();
  const std::size_t start = original.substr(0, static_cast<std::size_t>(common)).rfind('\n') + 1;
  const auto line = [start](std::string_view text) {
    return std::string(text.substr(start, text.find('\n', start) - start));
  };
  return {"the saved text", line(original), line(copy)};
}

std::string describe_difference(const Value& original, const Value& copy) {
  if (original == copy) return "what they did differs, so some state is not saved";
  const fields::Change change = original.kind == Value::Kind::atom
                                    ? first_different_line(original.text, copy.text)
                                    : fields::changes_between(original, copy).front();
  return fmt::format("they differ in {}\nexpected: {}\nactual:   {}", change.path, change.before,
                     change.after);
}

class Footprints final : public Watcher {
 public:
  void after_step(Run& run) override {
    state = state_hash_of(run);
    trail.push_back(base::combine(run.last_step_hash(), state));
  }

  std::uint64_t state = 0;           // The hash of the latest.
  std::vector<std::uint64_t> trail;  // The start, then each step.
};

/// After each step, restores a twin from text. The twin must be equal, and stay so over the next.
class RoundTrips final : public Watcher {
 public:
  /// `footprints` must see each step first.
  RoundTrips(const Footprints& footprints, std::uint64_t text_budget)
      : footprints_(&footprints), budget_(text_budget) {}

  [[nodiscard]] bool complete() const { return budget_ > 0; }

  void after_step(Run& run) override {
    if (!run.type().saves_state || run.failure() || !complete()) return;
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
    } else if (footprint_of(*twin_) != footprints_->trail.back()) {
      fail(run, "the original and a restored copy took this step, and " + difference(run));
    }
  }

  void restore_twin(Run& run) {
    const Value state = run.instance()->save();
    twin_.emplace(run.type(), Setup(), RunOptions{.recording = false, .tally = &ignored_});
    const bool is_own_text = state.kind == Value::Kind::atom;
    if (is_own_text) {
      spend(state.text.size());
      twin_->resume_beside(run, state);
    } else {
      text_.clear();
      fields::append_text(text_, state);
      spend(text_.size());
      twin_->resume_beside(run, fields::parse_value(text_));
    }
    // The hash of a field list leaves out bookkeeping, which only saving it again can compare.
    if (state_hash_of(*twin_) != footprints_->state ||
        (!is_own_text && twin_->instance()->save() != state)) {
      fail(run, "a copy was restored after this step, and " + difference(run));
    }
  }

  void spend(std::uint64_t bytes) { budget_ -= std::min(budget_, bytes); }

  [[nodiscard]] std::string difference(const Run& run) const {
    return describe_difference(run.instance()->save(), twin_->instance()->save());
  }

  static void fail(Run& run, std::string message) {
    run.fail({std::string(model::round_trip_property), std::move(message)});
  }

  const Footprints* footprints_;
  std::uint64_t budget_;
  model::Tally ignored_;
  std::optional<Run> twin_;
  std::string text_;
};

/// The number of the first step that goes differently a second time; 0 is the start.
std::optional<std::size_t> first_difference(const model::ModelType& type, const Record& record,
                                            const std::vector<std::uint64_t>& trail,
                                            model::Heartbeat* heartbeat) {
  Run run(type, record.setup, {.heartbeat = heartbeat});
  run.start();
  if (footprint_of(run) != trail[0]) return 0;
  for (std::size_t i = 0; i < record.steps.size(); ++i) {
    if (!run.can_step() || !run.follow(record.steps[i]) || footprint_of(run) != trail[i + 1]) {
      return i + 1;
    }
  }
  return std::nullopt;
}

}  // namespace

Audit audit(const model::ModelType& type, const Execution& execute, RunOptions options,
            std::uint64_t text_budget) {
  Footprints footprints;
  RoundTrips round_trips(footprints, text_budget);
  model::Heartbeat* const heartbeat = options.heartbeat;
  options.watchers.insert(options.watchers.begin(), {&footprints, &round_trips});
  Audit result{execute(std::move(options))};
  result.complete = round_trips.complete();

  Record& record = result.outcome.record;
  if (const auto step = first_difference(type, record, footprints.trail, heartbeat)) {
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
