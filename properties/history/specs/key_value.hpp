#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <simcheck/properties/history/semantics.hpp>

namespace simcheck {
namespace spec {

/// A map in which every key starts as `T{}`. `T` needs `==`; strings can also be appended to.
template <class Key = std::string, class T = std::string>
struct KeyValue {
  static constexpr bool can_append = std::same_as<T, std::string>;

  enum class Verb : std::uint8_t { get, put, append };

  struct Input {
    Verb verb = Verb::get;
    Key key = {};
    T value = {};
    SIMCHECK_FIELDS(verb, key, value)
  };

  /// The value for a get, and `T{}` for the others.
  using Output = T;

  static Input get(Key key) { return {Verb::get, std::move(key)}; }
  static Input put(Key key, T next) { return {Verb::put, std::move(key), std::move(next)}; }
  static Input append(Key key, T tail)
    requires can_append
  {
    return {Verb::append, std::move(key), std::move(tail)};
  }

  Output apply(const Input& input) {
    if (input.verb == Verb::get) return value;
    if (input.verb == Verb::put) {
      value = input.value;
    } else if constexpr (can_append) {
      value += input.value;
    }
    return {};
  }

  static std::tuple<const Key&> key(const Input& input) { return {input.key}; }
  static bool is_read_only(const Input& input) { return input.verb == Verb::get; }

  static std::string describe(const Input& input) {
    const std::string head =
        detail::history::text_of(input.verb) + " " + detail::history::text_of(input.key);
    return input.verb == Verb::get ? head : head + " " + detail::history::text_of(input.value);
  }

  static std::string describe(const Input& input, const Output& output) {
    return input.verb == Verb::get ? detail::history::text_of(output) : "ok";
  }

  T value = {};  // Of one key.
  SIMCHECK_FIELDS(value)
};

}  // namespace spec

template <class Key, class T>
struct detail::history::LookaheadRules<spec::KeyValue<Key, T>> {
  using Spec = spec::KeyValue<Key, T>;

  static bool observes(const Operation<Spec>& operation) {
    return operation.input.verb == Spec::Verb::get;
  }

  static bool overwrites(const Operation<Spec>& operation) {
    return operation.input.verb == Spec::Verb::put;
  }

  static bool could_give(const Spec& state, const Operation<Spec>& get) {
    return get.output && could_become(state.value, *get.output);
  }

  static bool could_see(const Operation<Spec>& get, const Operation<Spec>& writer) {
    if (!get.output) return false;
    if constexpr (Spec::can_append) {
      if (!overwrites(writer)) return get.output->find(writer.input.value) != std::string::npos;
    }
    return could_become(writer.input.value, *get.output);
  }

  /// An append is needed if some byte that the get saw can have come from nothing else.
  static bool needs(const Spec& initial, std::span<const Operation<Spec>> operations,
                    OperationId get, OperationId append, std::span<const OperationId> others) {
    if constexpr (Spec::can_append) {
      const std::string_view seen = operations[get].output.value();
      const std::string& tail = operations[append].input.value;
      const std::size_t start = seen.find(tail);
      if (tail.empty() || start == std::string_view::npos) return false;
      const std::size_t byte = start + (tail.size() / 2);
      return byte >= initial.value.size() && std::ranges::none_of(others, [&](OperationId other) {
               const std::string& value = operations[other].input.value;
               const std::size_t first = byte + 1 - std::min(byte + 1, value.size());
               return seen.substr(first, byte + value.size() - first).find(value) !=
                          std::string_view::npos &&
                      !value.empty();
             });
    }
    return false;
  }

 private:
  static bool could_become(const T& value, const T& seen) {
    if constexpr (Spec::can_append) {
      return seen.starts_with(value);
    } else {
      return seen == value;
    }
  }
};

}  // namespace simcheck
