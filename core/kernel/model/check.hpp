#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/core/kernel/fields/equal.hpp>
#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/core/kernel/model/failure.hpp>
#include <simcheck/core/kernel/model/tally.hpp>

namespace simcheck {
namespace detail::model {

/// Is told of a run's first failure at once, before a crash could erase it.
class FailureListener {
 public:
  virtual void on_failure() = 0;

 protected:
  ~FailureListener() = default;
};

/// What the properties have said of one run so far.
struct Judgement {
  explicit Judgement(Tally& counts) : tally(&counts), noting(!counts.states_properties) {}

  /// Keeps the first failure, and drops any later one.
  void fail(const Failure& found);

  /// From now on the tally gets the name of every property and fault that the run meets.
  void list_names() { listing = noting = true; }

  /// From now on `statements` counts the properties that are stated, which takes a little time.
  void count_statements() { counting = noting = true; }

  [[nodiscard]] std::optional<Word> unmet_goal() const;

  Tally* tally;
  FailureListener* listener = nullptr;

  bool listing = false;
  bool noting;            // The tally has yet to learn something from a statement that holds.
  bool counting = false;  // It wants every one, as it does once a property has been declared.
  bool starting = true;   // No step has begun.
  bool at_end = false;
  bool undecided = false;  // The model called `inconclusive`, so the rest of the run means nothing.
  std::uint64_t statements = 0;

  std::optional<Failure> failure;
  base::WordMap<bool> goals;           // Each `eventually` in force, and whether it has been met.
  base::WordMap<std::int64_t> scores;  // The latest value that `maximise` was given.
};

/// One side of a failed `equal`, as its message shows it.
template <class T>
Value shown_value(const T& object) {
  if constexpr (fields::Null<T>) {
    return {};
  } else if constexpr (fields::Text<T> && !fields::HasFields<T>) {
    return Value::atom(std::string(std::string_view(object)));
  } else {
    return simcheck::to_value(object);
  }
}

}  // namespace detail::model

/// Where a model states its properties. Nothing is formatted unless one fails.
class Check {
 public:
  explicit Check(detail::model::Judgement& judgement) : judgement_(&judgement) {}

  /// Must hold whenever it is stated. Returns `holds`.
  bool always(Word name, bool holds) {
    if (!holds) [[unlikely]] {
      fail(name, {});
    }
    note(PropertyKind::always, name);
    return holds;
  }

  template <class... Arguments>
  bool always(Word name, bool holds, fmt::format_string<Arguments...> message,
              Arguments&&... arguments) {
    if (!holds) [[unlikely]] {
      fail(name, fmt::format(message, std::forward<Arguments>(arguments)...));
    }
    note(PropertyKind::always, name);
    return holds;
  }

  /// `always`, showing both values on failure. They may have any type that a field may have. They
  /// are compared by `==`, or else element by element or field by field.
  template <class Expected, class Actual>
  bool equal(Word name, const Expected& expected, const Actual& actual) {
    const bool holds = detail::fields::equal(expected, actual);
    if (!holds) [[unlikely]] {
      fail_unequal(name, {detail::model::shown_value(expected), &typeid(Expected)},
                   {detail::model::shown_value(actual), &typeid(Actual)});
    }
    note(PropertyKind::always, name);
    return holds;
  }

  /// Must hold in at least one run of a search, or the search is inconclusive.
  void sometimes(Word name, bool holds) {
    const detail::base::HarnessScope scope;
    std::uint64_t& times = judgement_->tally->properties_of(PropertyKind::sometimes)[name];
    if (holds) ++times;
    note(PropertyKind::sometimes, name);
  }

  /// Once stated, must hold at some step before the run ends, and on every fair path. A model with
  /// faults states it only after they have stopped.
  void eventually(Word name, bool holds) {
    const detail::base::HarnessScope scope;
    const std::size_t known = judgement_->goals.size();
    judgement_->goals[name] |= holds;
    if (judgement_->goals.size() > known) note_statement(PropertyKind::eventually, name);
  }

  /// Makes known a property that the starting state does not state. A search then says so if no run
  /// states it, or if it is a `sometimes` that never holds.
  void declare(PropertyKind kind, Word name) {
    if (is_listing()) [[unlikely]] {
      note_declaration(kind, name);
    }
  }

  /// Makes known a kind of fault, so that a search reports it if it never takes effect.
  void declare_fault(Word kind) {
    if (is_listing()) [[unlikely]] {
      add(&detail::model::Tally::faults, kind, 0);
    }
  }

  /// Fails a property outright, for messages that are costly to build. Failures with different
  /// `site`s are different findings, and shrinking keeps them apart.
  [[gnu::cold]] void fail(Word name, const std::string& message, const std::string& site = {});
  void fail(const detail::model::Failure& failure) { judgement_->fail(failure); }

  /// Says that a property could not be decided, which makes the search inconclusive.
  void give_up(Word name) { add(&detail::model::Tally::gave_up, name, 1); }

  /// Makes the search inconclusive, and says why in a sentence of the model's own. The run ends
  /// with this step, and nothing that it does after this call is a failure.
  [[gnu::cold]] void inconclusive(std::string_view reason);

  /// Puts a warning in the summary, once. The verdict stays as it is.
  [[gnu::cold]] void warn(std::string_view text);

  /// Names in the summary something that a pass takes for granted, such as a disk's rules.
  void assumption(Word text) { add(&detail::model::Tally::assumptions, text, 1); }

  /// Adds to one of the run's metrics.
  void count(Word counter, std::uint64_t amount = 1) {
    add(&detail::model::Tally::counters, counter, amount);
  }

  /// Asks the search to favour runs in which this number gets large, such as a queue's length.
  void maximise(Word name, std::int64_t value);

  [[nodiscard]] bool failed() const { return judgement_->failure.has_value(); }

 protected:
  [[nodiscard]] detail::model::Judgement& judgement() const { return *judgement_; }

 private:
  struct Operand {
    Value value;
    const std::type_info* type;
  };

  /// Declarations at the start count in every run, since a plan may decide which there are.
  [[nodiscard]] bool is_listing() const { return judgement_->listing || judgement_->starting; }

  void note(PropertyKind kind, Word name) {
    if (judgement_->noting) [[unlikely]] {
      note_statement(kind, name);
    }
  }

  void add(detail::model::Counts detail::model::Tally::* counts, Word name, std::uint64_t amount) {
    const detail::base::HarnessScope scope;
    (judgement_->tally->*counts)[name] += amount;
  }

  void note_statement(PropertyKind kind, Word name);
  [[gnu::cold]] void note_declaration(PropertyKind kind, Word name);
  [[gnu::cold]] void fail_unequal(Word name, const Operand& expected, const Operand& actual);

  detail::model::Judgement* judgement_;
};

}  // namespace simcheck
