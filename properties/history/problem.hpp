#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace simcheck {

/// An operation's place in its history, counting from 0 in the order of invocation.
using OperationId = std::uint32_t;

/// How hard to try before giving up. Neither limit depends on the machine.
struct HistoryBudget {
  std::uint64_t steps = 200'000'000;  // Operations tried.
  std::uint64_t memory = std::uint64_t{1} << 30;
};

/// The verdict on a history.
struct Linearization {
  enum class Verdict : std::uint8_t { passed, failed, inconclusive };

  Verdict verdict = Verdict::passed;
  /// If it passed, an order that explains it, key by key. If it failed, an order that explains all
  /// that returned before the culprit did, on the culprit's key.
  std::vector<OperationId> order;
  /// The first operation to return that no order can explain.
  std::optional<OperationId> culprit;
  /// False if the budget ran out after the verdict: then the true culprit may be a later one.
  bool culprit_is_exact = true;
  std::uint64_t steps = 0;
};

namespace detail::history {

/// Counts a history's invocations and returns.
using EventNumber = std::uint32_t;
inline constexpr EventNumber never_returns = std::numeric_limits<EventNumber>::max();

/// What the search knows of an operation without knowing its type.
struct Call {
  OperationId id = 0;
  EventNumber invoked = 0;
  EventNumber returned = never_returns;
  std::uint64_t likeness = 0;  // Equal for operations with the same input and output.
  bool read_only = false;
  bool observes = false;    // Its output or effect depends on the state.
  bool overwrites = false;  // If it has an effect, the state before it leaves no trace.

  /// One that never returns may be left out of the order.
  [[nodiscard]] bool required() const { return returned != never_returns; }
};

using Order = std::vector<OperationId>;

/// A sequential specification and a history's inputs and outputs, with their types erased. States
/// live in numbered slots.
class Semantics {
 public:
  struct Shortcut {
    bool linearizable = false;
    Order order;
  };

  Semantics() = default;
  Semantics(const Semantics&) = delete;
  Semantics& operator=(const Semantics&) = delete;
  virtual ~Semantics() = default;

  /// Puts the initial state in a slot.
  virtual void reset(std::size_t slot) = 0;
  virtual void copy(std::size_t from, std::size_t to) = 0;
  /// Whether the operation gives its recorded output, if it has one. The state changes either way.
  virtual bool apply(std::size_t slot, OperationId operation) = 0;
  [[nodiscard]] virtual std::uint64_t hash(std::size_t slot) const = 0;

  /// False only if `observer` cannot have its output, or any effect, until the state is
  /// overwritten.
  [[nodiscard]] virtual bool could_give(std::size_t slot, OperationId observer) const = 0;
  /// False only if `observer` cannot have seen a state that bears the mark of `writer`.
  [[nodiscard]] virtual bool could_see(OperationId observer, OperationId writer) const = 0;
  /// True only if `observer` cannot have its output from `others` without `writer`.
  [[nodiscard]] virtual bool needs(OperationId observer, OperationId writer,
                                   std::span<const OperationId> others) const = 0;

  /// The answer without a search, if the specification knows a way for these calls.
  [[nodiscard]] virtual std::optional<Shortcut> shortcut(std::span<const Call> calls) const = 0;
};

/// Each part holds the calls on one key, in the order of invocation. A part of over two windows
/// is first tried a window at a time. The default is long beside any usual number of clients, and
/// holds only ten calls of unknown outcome if one in a hundred is.
Linearization linearize(const std::vector<std::vector<Call>>& parts, Semantics& semantics,
                        HistoryBudget budget, std::size_t window = 1024);

}  // namespace detail::history
}  // namespace simcheck
