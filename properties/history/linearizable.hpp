#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/properties/history/history.hpp>

namespace simcheck {

/// Linearizability as a property. Keep one as a field of a model, outside the system under test,
/// and tell it what the clients see. It fails the very step after which no order can explain that.
template <class Spec>
class Linearizable {
 public:
  using Input = typename Spec::Input;
  using Output = typename Spec::Output;

  /// For each search. Spending it makes the run inconclusive.
  static constexpr HistoryBudget default_budget{.steps = 1'000'000, .memory = 64 << 20};

  Linearizable() = default;
  explicit Linearizable(Word name, Spec initial = {}, HistoryBudget budget = default_budget)
      : name_(name), budget_(budget), history_(std::move(initial)) {}

  /// Lists the property before any operation has been invoked.
  void declare(Check& check) const { check.declare(PropertyKind::always, name_); }

  OperationId invoke(Step& step, Word client, Input input, std::uint32_t object = 0) {
    declare(step);
    const bool was_partitioned = history_.partitioned_;
    const OperationId id = history_.invoke(client, std::move(input), object);
    if (was_partitioned != history_.partitioned_) forget_witnesses();
    if (Trace* trace = step.trace()) {
      trace->begin(span_of(id), client, detail::history::describe_input<Spec>(operation(id).input));
    }
    return id;
  }

  /// The operation took effect, once, and returned this. It must be open.
  void done(Step& step, OperationId id, Output output = {}) {
    step.quiet_output(name_, output);
    history_.done(id, std::move(output));
    const Operation<Spec>& finished = operation(id);
    const Output& actual = finished.output.value();
    if (Trace* trace = step.trace()) {
      trace->end(span_of(id), detail::history::describe_output<Spec>(finished.input, actual));
    }
    Witness& witness = witness_for(id);
    const std::optional<Output> assumed = witness.take_assumption(id);
    witness.holds =
        witness.holds && detail::history::same_output(
                             assumed ? *assumed : witness.state.apply(finished.input), actual);
    if (!witness.holds) search(step, witness);
    if (witness.holds) step.always(name_, true);
  }

  /// The operation has had no effect, and never will. It must be open.
  void refused(Step& step, OperationId id) {
    history_.refused(id);
    if (Trace* trace = step.trace()) trace->end(span_of(id), "refused");
    Witness& witness = witness_for(id);
    if (witness.take_assumption(id) || !witness.holds) search(step, witness);
  }

  /// The client has stopped waiting. The operation stays open, so only the trace changes.
  void unknown(Step& step, OperationId id) const {
    if (Trace* trace = step.trace()) trace->end(span_of(id), "unknown");
  }

  [[nodiscard]] const History<Spec>& history() const { return history_; }

  void loaded() { forget_witnesses(); }

 private:
  /// One order that explains a key's operations so far. Most operations can simply be put at its
  /// end, which saves a search. It is a cache, and no part of the state.
  struct Witness {
    std::uint64_t part = 0;
    Spec state;
    bool holds = true;
    bool gave_up = false;
    std::vector<std::pair<OperationId, Output>> assumptions = {};  // Open, but in the order.

    std::optional<Output> take_assumption(OperationId id) {
      const auto found = std::ranges::find(assumptions, id, &std::pair<OperationId, Output>::first);
      if (found == assumptions.end()) return std::nullopt;
      std::optional<Output> output(std::in_place, std::move(found->second));
      assumptions.erase(found);
      return output;
    }
  };

  [[nodiscard]] const Operation<Spec>& operation(OperationId id) const {
    return history_.operations()[id];
  }

  /// Unlike the ids of other spans, and small enough for JSON.
  [[nodiscard]] std::uint64_t span_of(OperationId id) const {
    return ((name_.key() & 0xfffffU) << 32U) + id;
  }

  void forget_witnesses() {
    witnesses_.clear();
    all_witnessed_ = false;
  }

  Witness& witness_for(OperationId id) {
    const std::uint64_t part = history_.part_of(id);
    const auto found = std::ranges::find(witnesses_, part, &Witness::part);
    if (found != witnesses_.end()) return *found;
    return witnesses_.emplace_back(Witness{part, history_.initial(), all_witnessed_});
  }

  void search(Step& step, Witness& witness) {
    if (witness.gave_up) return;  // A longer history is no easier.
    std::vector<std::vector<detail::history::Call>> parts(1);
    parts[0].reserve(history_.operations().size());
    for (OperationId id = 0; id < history_.operations().size(); ++id) {
      if (history_.part_of(id) != witness.part) continue;
      if (const auto call = detail::history::call_of(operation(id), id)) parts[0].push_back(*call);
    }
    const Linearization result = history_.check_parts(parts, budget_);
    witness.holds = result.verdict == Linearization::Verdict::passed;
    if (witness.holds) {
      follow(witness, result.order);
    } else if (result.culprit) {
      if (Trace* trace = step.trace()) {
        trace->mark(operation(*result.culprit).client, "culprit",
                    history_.describe(*result.culprit));
      }
      step.fail(name_, history_.explain(result));
    } else {
      witness.gave_up = true;
      step.give_up(name_);
    }
  }

  void follow(Witness& witness, const std::vector<OperationId>& order) const {
    witness.state = history_.initial();
    witness.assumptions.clear();
    for (const OperationId id : order) {
      Output output = witness.state.apply(operation(id).input);
      if (history_.is_open(id)) witness.assumptions.emplace_back(id, std::move(output));
    }
  }

  Word name_ = "linearizability";
  HistoryBudget budget_ = default_budget;
  History<Spec> history_;
  std::vector<Witness> witnesses_;
  bool all_witnessed_ = true;  // A key without a witness has had no operation done.

 public:
  SIMCHECK_FIELDS(history_)
};

}  // namespace simcheck
