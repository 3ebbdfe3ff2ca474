#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <simcheck/properties/history/semantics.hpp>
#include <simcheck/properties/history/specs/sweeps.hpp>

namespace simcheck {
namespace spec {

/// A set. `T` needs `<`. Elements are checked apart, unless some operation reads the whole set.
template <class T>
struct Set {
  enum class Verb : std::uint8_t { read, contains, add, remove };

  struct Input {
    Verb verb = Verb::read;
    T element = {};
    SIMCHECK_FIELDS(verb, element)
  };

  /// Nothing for an add or a remove, a bool for contains, and for a read all in ascending order.
  using Output = std::variant<std::monostate, bool, std::vector<T>>;

  static Input read() { return {}; }
  static Input contains(T element) { return {Verb::contains, std::move(element)}; }
  static Input add(T element) { return {Verb::add, std::move(element)}; }
  static Input remove(T element) { return {Verb::remove, std::move(element)}; }

  Output apply(const Input& input) {
    if (input.verb == Verb::read) return elements;
    const auto place = std::lower_bound(elements.begin(), elements.end(), input.element);
    const bool present = place != elements.end() && !(input.element < *place);
    if (input.verb == Verb::contains) return present;
    if (input.verb == Verb::add && !present) elements.insert(place, input.element);
    if (input.verb == Verb::remove && present) elements.erase(place);
    return {};
  }

  static std::optional<T> key(const Input& input) {
    return input.verb == Verb::read ? std::nullopt : std::optional<T>(std::in_place, input.element);
  }

  static bool is_read_only(const Input& input) {
    return input.verb == Verb::read || input.verb == Verb::contains;
  }

  static std::string describe(const Input& input) {
    if (input.verb == Verb::read) return "read";
    return detail::history::text_of(input.verb) + " " + detail::history::text_of(input.element);
  }

  static std::string describe(const Input& /*input*/, const Output& output) {
    if (const bool* present = std::get_if<bool>(&output)) return detail::history::text_of(*present);
    const auto* all = std::get_if<std::vector<T>>(&output);
    return all == nullptr ? "ok" : detail::history::text_of(*all);
  }

  std::vector<T> elements;  // In ascending order.
  SIMCHECK_FIELDS(elements)
};

}  // namespace spec

template <class T>
struct detail::history::Shortcuts<spec::Set<T>> {
  using Spec = spec::Set<T>;

  static std::optional<Semantics::Shortcut> decide(const Spec& initial,
                                                   std::span<const Operation<Spec>> operations,
                                                   std::span<const Call> calls) {
    if (!initial.elements.empty()) return std::nullopt;
    std::vector<SetCall> hashed;
    for (const Call& call : calls) {
      std::optional<SetCall> one = hash(call, operations[call.id]);
      if (!one) return std::nullopt;
      hashed.push_back(std::move(*one));
    }
    return sweep_growing_set(std::move(hashed));
  }

 private:
  /// Nothing for a remove, or for an output of the wrong form.
  static std::optional<SetCall> hash(const Call& call, const Operation<Spec>& operation) {
    using enum SetCall::Kind;
    const auto& [verb, element] = operation.input;
    const typename Spec::Output output = operation.output.value_or(std::monostate());
    if (verb == Spec::Verb::add && output.index() == 0) {
      return SetCall{call, add, {fields::fingerprint(element)}};
    }
    if (const bool* found = std::get_if<bool>(&output); found && verb == Spec::Verb::contains) {
      return SetCall{call, *found ? present : absent, {fields::fingerprint(element)}};
    }
    const auto* all = std::get_if<std::vector<T>>(&output);
    if (all == nullptr || verb != Spec::Verb::read || !std::is_sorted(all->begin(), all->end())) {
      return std::nullopt;
    }
    SetCall hashed{call, read, {}};
    for (const T& member : *all) hashed.elements.push_back(fields::fingerprint(member));
    return hashed;
  }
};

}  // namespace simcheck
