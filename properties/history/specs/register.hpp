#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include <simcheck/properties/history/semantics.hpp>

namespace simcheck {
namespace spec {

/// One value, with compare-and-set. `T` needs `==`, and is a `std::optional` if it starts as nil.
template <class T>
struct Register {
  static_assert(!std::same_as<T, bool>, "a read's output would look like a compare-and-set's");

  enum class Verb : std::uint8_t { read, write, compare_and_set };

  struct Input {
    Verb verb = Verb::read;
    T value = {};
    T expected = {};
    SIMCHECK_FIELDS(verb, value, expected)
  };

  /// Nothing for a write, the value for a read, and for a compare-and-set whether it was set.
  using Output = std::variant<std::monostate, T, bool>;

  static Input read() { return {}; }
  static Input write(T next) { return {Verb::write, std::move(next)}; }
  static Input compare_and_set(T expected, T next) {
    return {Verb::compare_and_set, std::move(next), std::move(expected)};
  }

  Output apply(const Input& input) {
    if (input.verb == Verb::read) return Output(std::in_place_type<T>, value);
    const bool sets = input.verb == Verb::write || value == input.expected;
    if (sets) value = input.value;
    return input.verb == Verb::write ? Output() : Output(std::in_place_type<bool>, sets);
  }

  static bool is_read_only(const Input& input) { return input.verb == Verb::read; }

  static std::string describe(const Input& input) {
    if (input.verb == Verb::read) return "read";
    if (input.verb == Verb::write) return "write " + detail::history::text_of(input.value);
    return "cas " + detail::history::text_of(input.expected) + " " +
           detail::history::text_of(input.value);
  }

  static std::string describe(const Input& /*input*/, const Output& output) {
    if (const T* seen = std::get_if<T>(&output)) return detail::history::text_of(*seen);
    const bool* was_set = std::get_if<bool>(&output);
    return was_set == nullptr ? "ok" : detail::history::text_of(*was_set);
  }

  T value = {};
  SIMCHECK_FIELDS(value)
};

}  // namespace spec

template <class T>
struct detail::history::LookaheadRules<spec::Register<T>> {
  using Spec = spec::Register<T>;

  static bool observes(const Operation<Spec>& operation) {
    return operation.input.verb != Spec::Verb::write;
  }

  static bool overwrites(const Operation<Spec>& operation) {
    return operation.input.verb != Spec::Verb::read && !was_not_set(operation);
  }

  static bool could_give(const Spec& state, const Operation<Spec>& observer) {
    return fits(state.value, observer);
  }

  static bool could_see(const Operation<Spec>& observer, const Operation<Spec>& writer) {
    return fits(writer.input.value, observer);
  }

 private:
  static bool was_not_set(const Operation<Spec>& operation) {
    const bool* was_set = operation.output ? std::get_if<bool>(&*operation.output) : nullptr;
    return was_set != nullptr && !*was_set;
  }

  static bool fits(const T& value, const Operation<Spec>& observer) {
    if (observer.input.verb == Spec::Verb::compare_and_set) {
      return (value == observer.input.expected) != was_not_set(observer);
    }
    const T* seen = observer.output ? std::get_if<T>(&*observer.output) : nullptr;
    return seen != nullptr && *seen == value;
  }
};

}  // namespace simcheck
