#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include <simcheck/core/kernel/model/step_context.hpp>

namespace simcheck {

class Step;

namespace detail::model {
/// For simcheck's own kinds of system, which need more of a step than users do.
inline StepContext& context_of(const Step& step);
}  // namespace detail::model

namespace detail::generate {
/// Defined by <simcheck/property.hpp>, so that a model which draws nothing compiles none of it.
template <class Generator>
struct Drawing;
}  // namespace detail::generate

/// What a model is given while it applies an action: chance, outputs, the trace and properties.
class Step : public Check {
 public:
  explicit Step(detail::model::StepContext& context) : Check(context) {}

  /// The step in progress on this thread, for code that cannot be handed it, such as a C library's
  /// hooks. Throws std::logic_error outside a run.
  static Step& current();

  /// Counts from 1; the start is 0. Keep it, as bookkeeping, for the `cause` of later actions.
  [[nodiscard]] std::uint32_t number() const { return context().number; }

  /// From `low` to `high`, both included. The simplest is the one nearest to 0.
  std::int64_t integer(Word label, std::int64_t low, std::int64_t high) {
    require_range(label, low, high);
    return ask({Kind::integer, label, low, high, std::clamp<std::int64_t>(0, low, high)});
  }

  /// From 0, the simplest, to `count - 1`.
  std::size_t one_of(Word label, std::size_t count) {
    return static_cast<std::size_t>(integer(label, 0, static_cast<std::int64_t>(count) - 1));
  }

  /// The simplest is false.
  bool flip(Word label, Ratio odds = {1, 2}) { return ask_whether(Kind::flip, label, odds); }

  /// As `flip` and `one_of`, for a choice that cannot keep one of its answers back for ever. A loop
  /// in which it does so is then no failure of an `eventually`.
  bool fair_flip(Word label, Ratio odds = {1, 2}) {
    return ask_whether(Kind::flip, label, odds, true);
  }
  std::size_t fair_one_of(Word label, std::size_t count) {
    const auto last = static_cast<std::int64_t>(count) - 1;
    require_range(label, 0, last);
    return static_cast<std::size_t>(ask({.label = label, .high = last, .fair = true}));
  }

  /// A value from one of the generators of <simcheck/property.hpp>.
  template <class Generator>
  auto draw(Word label, const Generator& generator) {
    return detail::generate::Drawing<Generator>::draw(*this, label, generator);
  }

  /// Whether a fault strikes here; never in a calm step. Ask only while the plan's budget lasts.
  /// Without odds, each run has its own rate.
  bool fault(Word kind, std::optional<Ratio> odds = {}) {
    declare_fault(kind);
    const bool strikes = ask_whether(Kind::fault, kind, odds);
    if (strikes) {
      const detail::base::HarnessScope scope;
      ++context().tally->faults[kind];
    }
    return strikes;
  }

  /// A latency or timeout that only decides which action comes next. Records keep that order and
  /// not the delay, so store whatever depends on it as bookkeeping.
  Ticks delay(Word label, Ticks low, Ticks high) {
    require_range(label, low, high);
    return ask({Kind::delay, label, low, high, low});
  }

  /// When this step happens: at `planned`, or at the record's time, but always within the bounds.
  Instant when(Instant earliest, Instant latest, Instant planned) {
    require_range("time", earliest.ticks, latest.ticks);
    const Ticks usual = std::clamp(planned, earliest, latest).ticks;
    return {ask({Kind::time, "time", earliest.ticks, latest.ticks, usual})};
  }

  /// Something that the system showed to the world. It enters the digest and the trace.
  template <class T>
  void output(Word label, const T& value) {
    quiet_output(label, value);
    if (environment().digesting && trace() != nullptr) [[unlikely]] {
      const detail::base::HarnessScope scope;
      trace_output(label, simcheck::to_value(value));
    }
  }

  /// The same for what the trace already shows in another way.
  template <class T>
  void quiet_output(Word label, const T& value) {
    const detail::base::HarnessScope scope;
    if (!environment().digesting) return;
    std::uint64_t& outputs = result().outputs;
    outputs = detail::base::combine(outputs ^ label.key(), detail::fields::fingerprint(value));
  }

  /// Null unless someone is looking.
  [[nodiscard]] Trace* trace() const { return environment().trace; }

  /// Formatted only if someone is looking.
  template <class... Arguments>
  void log(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
    if (trace() != nullptr) [[unlikely]] {
      trace()->log(fmt::format(message, std::forward<Arguments>(arguments)...));
    }
  }

  /// This step interrupts a task that could have gone on. The shrinker minimises these first.
  void note_preemption() { result().preempted = true; }

  /// The system read a clock, so its behaviour depends on more than the order of steps.
  void note_clock_read() {
    const detail::base::HarnessScope scope;
    result().read_clock = true;
  }

  /// The model's own `now()`, for code that knows nothing of the model. It counts as a clock read.
  Instant read_clock() {
    note_clock_read();
    return {environment().clock != nullptr ? environment().clock->now() : 0};
  }

  /// What the step touched, for dynamic partial-order reduction. An object has the same id in
  /// every run that reaches it.
  void reads(std::uint64_t object) { note_access({object, false}); }
  void writes(std::uint64_t object) { note_access({object, true}); }

 private:
  friend detail::model::StepContext& detail::model::context_of(const Step& step);
  using Kind = detail::model::ChoiceRequest::Kind;

  [[nodiscard]] detail::model::StepContext& context() const {
    return static_cast<detail::model::StepContext&>(judgement());
  }

  [[nodiscard]] const detail::model::StepEnvironment& environment() const {
    return context().environment;
  }
  [[nodiscard]] detail::model::StepResult& result() const { return context().result; }

  std::int64_t ask(const detail::model::ChoiceRequest& request) {
    const detail::base::HarnessScope scope;
    Scheduler* const scheduler = environment().scheduler;
    return scheduler != nullptr ? scheduler->answer(request) : choices().answer(request);
  }

  [[nodiscard]] detail::model::ChoiceSource& choices() const {
    if (environment().choices == nullptr) [[unlikely]] {
      refuse_choice();
    }
    return *environment().choices;
  }

  /// Certain outcomes are no choice, or a search would try what cannot happen.
  bool ask_whether(Kind kind, Word label, std::optional<Ratio> odds, bool fair = false) {
    if (odds && odds->numerator == 0) return false;
    if (kind == Kind::flip && odds && odds->numerator >= odds->denominator) return true;
    return ask({kind, label, 0, 1, 0, odds, 0, fair}) != 0;
  }

  void note_access(detail::model::Access access) {
    if (environment().accesses != nullptr) [[unlikely]] {
      const detail::base::HarnessScope scope;
      environment().accesses->push_back(access);
    }
  }

  static void require_range(Word label, std::int64_t low, std::int64_t high) {
    if (low > high) [[unlikely]] {
      refuse_range(label, low, high);
    }
  }

  [[noreturn]] static void refuse_range(Word label, std::int64_t low, std::int64_t high);
  [[noreturn]] static void refuse_choice();
  [[gnu::cold]] void trace_output(Word label, const Value& value);
};

namespace detail::model {

inline StepContext& context_of(const Step& step) { return step.context(); }

/// The version of the rules that a simulated device must follow. Asking ties the record to it.
inline unsigned rules_of(const Step& step) {
  context_of(step).result.read_rules = true;
  return context_of(step).environment.rules;
}

/// For a step that takes long, and has a watchdog of its own: says that it is no hang.
inline void report_progress(const Step& step) {
  if (Heartbeat* const heartbeat = context_of(step).environment.heartbeat) beat(*heartbeat);
}

/// Makes a step the current one for as long as it lives.
class CurrentStep {
 public:
  explicit CurrentStep(Step& step) : outer_(std::exchange(active, &step)) {}
  CurrentStep(const CurrentStep&) = delete;
  CurrentStep& operator=(const CurrentStep&) = delete;
  ~CurrentStep() { active = outer_; }

  static inline constinit thread_local Step* active = nullptr;

 private:
  Step* outer_;
};

}  // namespace detail::model
}  // namespace simcheck
