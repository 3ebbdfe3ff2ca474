#pragma once

#include <string>

#include <simcheck/core/kernel/fields/walk.hpp>
#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/core/kernel/text/value.hpp>

namespace simcheck {

/// Any type that a field may have, as a Value.
template <class T>
Value to_value(const T& object);

namespace detail::fields {

Value real_to_value(double number);
Value enumerator_to_value(std::int64_t number, const std::vector<std::string>& names);
Value list_of_one(Value item);

/// An alternative under its tag. One that is not a struct becomes the member `value`.
Value tagged(Value alternative, const std::string& tag, bool is_struct);

/// Puts the items of an unordered container in an order that is the same everywhere.
void sort_canonically(Value& list);

struct ToValue {
  void marked(const auto& object) const { walk(*this, object.field); }
  void self_coded(const auto& object) const { value = object.to_value(); }

  template <class T>
  void structure(const T& object) const {
    value = Value::object();
    value.items.reserve(field_names<T>().size());
    for_each_field(object, [this](const std::string& name, const auto& field) {
      value.add(name, simcheck::to_value(field));
    });
  }

  template <class T>
  void scalar(const T& object) const {
    if constexpr (std::same_as<T, bool>) {
      value = Value::atom(object ? "true" : "false");
    } else if constexpr (std::integral<T>) {
      value = Value::atom(std::to_string(object));
    } else if constexpr (std::is_enum_v<T>) {
      value = enumerator_to_value(static_cast<std::int64_t>(object), enumerator_names<T>());
    } else if constexpr (std::floating_point<T>) {
      value = Value::atom(text::real_text(object));
    } else {
      value = Value::atom(std::string(object));
    }
  }
  void scalar(Instant instant) const { scalar(instant.ticks); }
  void scalar(NodeId node) const { scalar(Word(node)); }
  void scalar(Word word) const { value = Value::atom(word.text()); }
  void scalar(const Value& whole) const { value = whole; }

  template <class T>
  void nullable(const T& object) const {
    if (!object) return;
    value = simcheck::to_value(*object);
    // Brackets keep an inner nil apart from the outer one.
    if constexpr (Nullable<Pointee<T>>) value = list_of_one(std::move(value));
  }

  template <class T>
  void variant(const T& object) const {
    with_alternative(object, object.index(), [&]<class Held>(const Held& held) {
      value = tagged(simcheck::to_value(held), variant_tags<T>()[object.index()], Struct<Held>);
    });
  }

  template <class T>
  void container(const T& items) const {
    value = Value::list();
    value.items.reserve(items.size());
    for (const typename T::value_type& item : items) {
      value.items.push_back(simcheck::to_value(item));
    }
    if constexpr (Hashed<T>) sort_canonically(value);
  }

  void tuple(const auto& object) const {
    value = Value::list();
    std::apply(
        [&](const auto&... items) { (value.items.push_back(simcheck::to_value(items)), ...); },
        object);
  }

  void empty() const { value = Value::object(); }

  Value& value;
};

}  // namespace detail::fields

template <class T>
Value to_value(const T& object) {
  Value value;
  detail::fields::walk(detail::fields::ToValue{value}, object);
  return value;
}

/// Any type that a field may have, as one line of text.
template <class T>
std::string show(const T& object) {
  return detail::text::to_text(simcheck::to_value(object));
}

}  // namespace simcheck
