#pragma once

#include <limits>
#include <string>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/fields/walk.hpp>
#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/core/kernel/text/value.hpp>

namespace simcheck {

/// Loads what `to_value` made, or throws InputError. A field that the value lacks stays as it is.
template <class T>
void from_value(const Value& value, T& object);

namespace detail::fields {

// Each throws InputError if the value is not what it asks for.
base::Int128 expect_integer(const Value& value, base::Int128 low, base::Int128 high);
double expect_real(const Value& value);
bool expect_bool(const Value& value);
NodeId expect_node(const Value& value);
const std::string& expect_text(const Value& value);
base::Int128 expect_enumerator(const Value& value, const std::vector<std::string>& names,
                               base::Int128 low, base::Int128 high);
std::size_t expect_tag(const Value& value, const std::vector<std::string>& tags);
const Value& expect_wrapped(const Value& value);
const std::vector<Value>& expect_list(const Value& value, std::optional<std::size_t> size = {});

/// An object whose members are among `names`, each at most once.
void expect_members(const Value& value, const std::vector<std::string>& names);

/// Gives an error that a type's own code threw the line of the value that it was loading.
[[noreturn]] void rethrow_at(const InputError& error, const Value& value);

struct FromValue {
  void self_coded(auto& object) const { object.from_value(value); }

  template <class T>
  void structure(T& object) const {
    expect_members(value, field_names<T>());
    for_each_field(object, [this](const std::string& name, const auto& field) {
      if (const Value* member = value.find(name)) simcheck::from_value(*member, writable(field));
    });
    if constexpr (requires { object.loaded(); }) {
      try {
        object.loaded();
      } catch (const InputError& error) {
        rethrow_at(error, value);
      }
    }
  }

  template <class T>
  void scalar(T& number) const {
    if constexpr (std::integral<T>) {
      using Limits = std::numeric_limits<T>;
      number = static_cast<T>(expect_integer(value, Limits::min(), Limits::max()));
    } else if constexpr (std::is_enum_v<T>) {
      using Limits = std::numeric_limits<std::underlying_type_t<T>>;
      number = static_cast<T>(
          expect_enumerator(value, enumerator_names<T>(), Limits::min(), Limits::max()));
    } else if constexpr (std::floating_point<T>) {
      const std::optional<T> exact = text::parse_real<T>(expect_text(value));
      number = exact ? *exact : static_cast<T>(expect_real(value));
    } else {
      unsupported_field_type<T>();  // A view of text has nowhere to keep what is loaded.
    }
  }
  void scalar(bool& flag) const { flag = expect_bool(value); }
  void scalar(std::string& text) const { text = expect_text(value); }
  void scalar(Instant& instant) const { scalar(instant.ticks); }
  void scalar(NodeId& node) const { node = expect_node(value); }
  void scalar(Word& word) const { word = Word::intern(expect_text(value)); }
  void scalar(Value& whole) const {
    whole = value;
    whole.key.clear();
  }

  template <class T>
  void nullable(T& object) const {
    if (value.kind == Value::Kind::nil) {
      object.reset();
    } else if (auto* const inner = fill(object)) {
      simcheck::from_value(Nullable<Pointee<T>> ? expect_list(value, 1)[0] : value, *inner);
    } else {
      throw InputError("expected nil", value.line);
    }
  }

  template <class T>
  void variant(T& object) const {
    with_alternative(object, expect_tag(value, variant_tags<T>()), [this]<class Held>(Held& held) {
      simcheck::from_value(Struct<Held> ? value : expect_wrapped(value), held);
    });
  }

  template <class T>
  void container(T& items) const {
    using Element = typename ElementOf<T>::Type;
    if constexpr (FixedSize<T> || !std::default_initializable<Element>) {
      // The elements can only be those that the owner's constructor made.
      auto item = expect_list(value, items.size()).begin();
      for (auto& element : items) simcheck::from_value(*item++, element);
    } else {
      const std::vector<Value>& given = expect_list(value);
      items.clear();
      for (const Value& item : given) {
        Element element{};
        simcheck::from_value(item, element);
        append(items, std::move(element));
      }
    }
  }

  template <class T>
  void tuple(T& object) const {
    [[maybe_unused]] auto item = expect_list(value, std::tuple_size_v<T>).begin();
    std::apply([&](auto&... items) { (simcheck::from_value(*item++, items), ...); }, object);
  }

  void empty() const { expect_members(value, {}); }

  const Value& value;
};

}  // namespace detail::fields

template <class T>
void from_value(const Value& value, T& object) {
  detail::fields::walk(detail::fields::FromValue{value}, object);
}

}  // namespace simcheck
