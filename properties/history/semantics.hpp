#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <simcheck/core/kernel/model/check.hpp>
#include <simcheck/properties/history/problem.hpp>

// A sequential specification is a copyable class with a field list, which is its state, and:
//
//     using Input = ...;  using Output = ...;      any types that a field may have
//     Output apply(const Input&);
//
// and any of these:
//
//     static Key key(const Input&);                operations on different keys are independent,
//                                                  and each key has a state of its own; an empty
//                                                  std::optional touches every key
//     static bool is_read_only(const Input&);
//     static std::string describe(const Input&);
//     static std::string describe(const Input&, const Output&);   the output alone
namespace simcheck {

template <class Spec>
struct Operation {
  typename Spec::Input input = {};
  std::optional<typename Spec::Output> output = {};  // Present once it is done.
  Word client = {};
  std::uint32_t object = 0;
  detail::history::EventNumber invoked = 0;
  detail::history::EventNumber returned = detail::history::never_returns;
  bool refused = false;
  SIMCHECK_FIELDS(input, output, bookkeeping(client), object, invoked, returned, refused)
};

namespace detail::history {

/// The built-in specifications specialise these two, to speed up the search. See Semantics.
template <class Spec>
struct LookaheadRules;
template <class Spec>
struct Shortcuts;

template <class Spec>
concept HasLookahead = requires { sizeof(LookaheadRules<Spec>); };
template <class Spec>
concept HasShortcut = requires { sizeof(Shortcuts<Spec>); };

template <class T>
bool same_output(const T& left, const T& right) {
  if constexpr (std::is_scalar_v<T> || std::same_as<T, std::string>) {
    return left == right;
  } else {
    return fields::fingerprint(left) == fields::fingerprint(right);
  }
}

/// A hash of the operation's key, or nothing if it touches every key.
template <class Spec>
std::optional<std::uint64_t> part_of(const typename Spec::Input& input) {
  if constexpr (requires { Spec::key(input); }) {
    const auto& key = Spec::key(input);
    if constexpr (fields::is_a<std::remove_cvref_t<decltype(key)>, std::optional>) {
      if (!key) return std::nullopt;
    }
    return fields::fingerprint(key);
  } else {
    return 0;
  }
}

template <class Spec>
bool is_read_only(const typename Spec::Input& input) {
  if constexpr (requires { Spec::is_read_only(input); }) {
    return Spec::is_read_only(input);
  } else {
    return false;
  }
}

template <class T>
std::string text_of(const T& object) {
  return text::to_text(simcheck::to_value(object));
}

template <class Spec>
std::string describe_input(const typename Spec::Input& input) {
  if constexpr (requires { Spec::describe(input); }) {
    return Spec::describe(input);
  } else {
    return text_of(input);
  }
}

template <class Spec>
std::string describe_output(const typename Spec::Input& input,
                            const typename Spec::Output& output) {
  if constexpr (requires { Spec::describe(input, output); }) {
    return Spec::describe(input, output);
  } else {
    return text_of(output);
  }
}

/// Nothing for an operation that neither shows nor changes anything.
template <class Spec>
std::optional<Call> call_of(const Operation<Spec>& operation, OperationId id) {
  Call call{id, operation.invoked, operation.returned};
  call.read_only = is_read_only<Spec>(operation.input);
  if (operation.refused || (call.read_only && !call.required())) return std::nullopt;
  if (!call.read_only)
    call.likeness = fields::fingerprint(std::tie(operation.input, operation.output));
  if constexpr (HasLookahead<Spec>) {
    call.observes = LookaheadRules<Spec>::observes(operation);
    call.overwrites = LookaheadRules<Spec>::overwrites(operation);
    // An operation that looks at the state changes it by overwriting, or not at all.
    call.read_only = call.observes && !call.overwrites;
  }
  return call;
}

template <class Spec>
class TypedSemantics final : public Semantics {
 public:
  TypedSemantics(const Spec& initial, std::span<const Operation<Spec>> operations)
      : initial_(initial), operations_(operations) {}

  void reset(std::size_t slot) override {
    make_room(slot);
    states_[slot] = initial_;
  }

  void copy(std::size_t from, std::size_t to) override {
    make_room(to);
    states_[to] = states_[from];
  }

  bool apply(std::size_t slot, OperationId id) override {
    const Operation<Spec>& operation = operations_[id];
    const typename Spec::Output output = states_[slot].apply(operation.input);
    return !operation.output || same_output(output, *operation.output);
  }

  [[nodiscard]] std::uint64_t hash(std::size_t slot) const override {
    return fields::fingerprint(states_[slot]);
  }

  [[nodiscard]] bool could_give(std::size_t slot, OperationId observer) const override {
    if constexpr (HasLookahead<Spec>) {
      return LookaheadRules<Spec>::could_give(states_[slot], operations_[observer]);
    }
    return true;
  }

  [[nodiscard]] bool could_see(OperationId observer, OperationId writer) const override {
    if constexpr (HasLookahead<Spec>) {
      return LookaheadRules<Spec>::could_see(operations_[observer], operations_[writer]);
    }
    return true;
  }

  [[nodiscard]] bool needs(OperationId observer, OperationId writer,
                           std::span<const OperationId> others) const override {
    if constexpr (requires { LookaheadRules<Spec>::needs; }) {
      return LookaheadRules<Spec>::needs(initial_, operations_, observer, writer, others);
    }
    return false;
  }

  [[nodiscard]] std::optional<Shortcut> shortcut(std::span<const Call> calls) const override {
    if constexpr (HasShortcut<Spec>) return Shortcuts<Spec>::decide(initial_, operations_, calls);
    return std::nullopt;
  }

 private:
  void make_room(std::size_t slot) {
    if (slot >= states_.size()) states_.resize((2 * slot) + 8, initial_);
  }

  const Spec& initial_;
  std::span<const Operation<Spec>> operations_;
  std::vector<Spec> states_;
};

}  // namespace detail::history
}  // namespace simcheck
