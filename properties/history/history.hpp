#pragma once

#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/history/semantics.hpp>

// Checks that a history of concurrent operations is linearizable: that each can be given one moment
// between its invocation and its return, such that a sequential specification explains them all.
//
// A `History` records operations, and `Linearizable` makes one a property of a model. A
// specification (semantics.hpp, specs.hpp) is an ordinary class. `check` splits the history by key
// and erases the types, which leaves `Call`s and a `Semantics` (problem.hpp). linearize.cpp shares
// the budget among the keys, tries the sweeps that queues and sets allow, then a depth-first search
// (search.hpp), and bisects a failure down to the first operation that cannot be placed. files/
// reads the histories that Jepsen and Maelstrom write.
namespace simcheck {
namespace detail::history {

[[noreturn]] void refuse_completion(OperationId id, std::size_t operations);

/// `prefix` describes each operation of the longest linearizable prefix.
std::string explain_failure(const std::vector<std::string>& prefix, const std::string& culprit,
                            const std::string& expected);

}  // namespace detail::history

/// What clients asked of an object and what they were told, in the order in which it happened. An
/// operation that is neither done nor refused may take effect at any later time, or never.
template <class Spec>
class History {
 public:
  using Input = typename Spec::Input;
  using Output = typename Spec::Output;

  History() = default;
  explicit History(Spec initial) : initial_(std::move(initial)) {}

  /// Each `object` is an instance of the specification, independent of the others.
  OperationId invoke(Word client, Input input, std::uint32_t object = 0) {
    partitioned_ = partitioned_ && detail::history::part_of<Spec>(input).has_value();
    operations_.push_back(
        {.input = std::move(input), .client = client, .object = object, .invoked = events_++});
    return static_cast<OperationId>(operations_.size() - 1);
  }

  // Each throws std::logic_error unless the operation is open.

  /// It took effect, once, between its invocation and now.
  void done(OperationId id, Output output = {}) {
    Operation<Spec>& operation = open_operation(id);
    operation.output = std::move(output);
    operation.returned = events_++;
  }
  /// It has had no effect, and never will.
  void refused(OperationId id) { open_operation(id).refused = true; }

  [[nodiscard]] bool is_open(OperationId id) const {
    return id < operations_.size() && !operations_[id].output && !operations_[id].refused;
  }

  [[nodiscard]] const std::vector<Operation<Spec>>& operations() const { return operations_; }
  [[nodiscard]] const Spec& initial() const { return initial_; }

  [[nodiscard]] Linearization check(HistoryBudget budget = {}) const {
    return check_parts(split(), budget);
  }

  /// The number of keys that are checked apart.
  [[nodiscard]] std::size_t partitions() const { return split().size(); }

  /// What the culprit of a failure would have returned after the longest linearizable prefix.
  [[nodiscard]] Output expected(const Linearization& failure) const {
    Spec state = initial_;
    for (const OperationId id : failure.order) state.apply(operations_[id].input);
    return state.apply(operations_.at(failure.culprit.value_or(0)).input);
  }

  /// A failure in words, on one line.
  [[nodiscard]] std::string explain(const Linearization& failure) const {
    std::vector<std::string> prefix;
    prefix.reserve(failure.order.size());
    for (const OperationId id : failure.order) prefix.push_back(describe(id));
    const OperationId culprit = failure.culprit.value_or(0);
    return detail::history::explain_failure(
        prefix, describe(culprit),
        detail::history::describe_output<Spec>(operations_.at(culprit).input, expected(failure)));
  }

  [[nodiscard]] std::string describe(OperationId id) const {
    const Operation<Spec>& operation = operations_.at(id);
    return fmt::format("{} {} -> {}", operation.client.text(),
                       detail::history::describe_input<Spec>(operation.input),
                       operation.output ? detail::history::describe_output<Spec>(operation.input,
                                                                                 *operation.output)
                                        : std::string(operation.refused ? "refused" : "unknown"));
  }

  void loaded() {
    partitioned_ = true;
    std::optional<detail::history::EventNumber> previous;
    for (const Operation<Spec>& operation : operations_) {
      partitioned_ = partitioned_ && detail::history::part_of<Spec>(operation.input).has_value();
      if (previous >= operation.invoked || operation.returned <= operation.invoked ||
          operation.output.has_value() == (operation.returned == detail::history::never_returns)) {
        throw InputError("a history's invocations and returns are out of order");
      }
      previous = operation.invoked;
    }
  }

 private:
  template <class>
  friend class Linearizable;

  Operation<Spec>& open_operation(OperationId id) {
    if (!is_open(id)) detail::history::refuse_completion(id, operations_.size());
    return operations_[id];
  }

  [[nodiscard]] std::uint64_t part_of(OperationId id) const {
    const Operation<Spec>& operation = operations_[id];
    return operation.object +
           (partitioned_ ? detail::history::part_of<Spec>(operation.input).value_or(0) : 0);
  }

  [[nodiscard]] std::vector<std::vector<detail::history::Call>> split() const {
    std::vector<std::vector<detail::history::Call>> parts;
    std::unordered_map<std::uint64_t, std::size_t> places;
    for (OperationId id = 0; id < operations_.size(); ++id) {
      const std::optional<detail::history::Call> call =
          detail::history::call_of(operations_[id], id);
      if (!call) continue;
      const auto [place, is_new] = places.try_emplace(part_of(id), parts.size());
      if (is_new) parts.emplace_back();
      parts[place->second].push_back(*call);
    }
    return parts;
  }

  [[nodiscard]] Linearization check_parts(
      const std::vector<std::vector<detail::history::Call>>& parts, HistoryBudget budget) const {
    detail::history::TypedSemantics<Spec> semantics(initial_, operations_);
    return detail::history::linearize(parts, semantics, budget);
  }

  Spec initial_;
  std::vector<Operation<Spec>> operations_;
  detail::history::EventNumber events_ = 0;
  bool partitioned_ = true;

 public:
  SIMCHECK_FIELDS(initial_, operations_, events_)
};

}  // namespace simcheck
