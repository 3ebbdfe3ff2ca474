#pragma once

#include <string>

#include <simcheck/core/kernel/fields/fields.hpp>
#include <simcheck/core/kernel/fields/text.hpp>
#include <simcheck/core/kernel/fields/value.hpp>

namespace simcheck {
namespace detail::fields {

Value real_to_value(double number);
Value enumerator_to_value(std::int64_t number, const std::vector<std::string>& names);
Value list_of_one(Value item);

/// An alternative under its tag. One that is not a struct becomes the member `value`.
Value tagged(Value alternative, const std::string& tag, bool is_struct);

/// Puts the items of an unordered container in an order that is the same everywhere.
void sort_canonically(Value& list);

}  // namespace detail::fields

/// Any type that a field may have, as a Value.
template <class T>
Value to_value(const T& object) {
  using namespace detail::fields;
  if constexpr (IsMarked<T>) {
    return simcheck::to_value(object.field);
  } else if constexpr (SelfCoded<T>) {
    return object.to_value();
  } else if constexpr (HasFields<T>) {
    Value value = Value::object();
    value.items.reserve(field_names<T>().size());
    for_each_field(object, [&value](const std::string& name, const auto& field) {
      value.add(name, simcheck::to_value(field));
    });
    return value;
  } else if constexpr (std::same_as<T, bool>) {
    return Value::atom(object ? "true" : "false");
  } else if constexpr (std::integral<T>) {
    return Value::atom(std::to_string(object));
  } else if constexpr (std::is_enum_v<T>) {
    return enumerator_to_value(static_cast<std::int64_t>(object), enumerator_names<T>());
  } else if constexpr (std::floating_point<T>) {
    return real_to_value(static_cast<double>(object));
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::string_view>) {
    return Value::atom(std::string(object));
  } else if constexpr (std::same_as<T, Instant>) {
    return simcheck::to_value(object.ticks);
  } else if constexpr (std::same_as<T, NodeId> || std::same_as<T, Word>) {
    return Value::atom(Word(object).text());
  } else if constexpr (std::same_as<T, Random>) {
    return simcheck::to_value(object.state());
  } else if constexpr (std::same_as<T, Value>) {
    return object;
  } else if constexpr (is_a<T, std::chrono::duration>) {
    return simcheck::to_value(object.count());
  } else if constexpr (is_a<T, std::chrono::time_point>) {
    return simcheck::to_value(object.time_since_epoch());
  } else if constexpr (Nullable<T>) {
    if (!object) return {};
    // Brackets keep an inner nil apart from the outer one.
    Value inner = simcheck::to_value(*object);
    return Nullable<Pointee<T>> ? list_of_one(std::move(inner)) : inner;
  } else if constexpr (is_a<T, std::variant>) {
    const std::string& tag = variant_tags<T>()[object.index()];
    return std::visit(
        [&tag]<class U>(const U& held) { return tagged(simcheck::to_value(held), tag, Struct<U>); },
        object);
  } else if constexpr (Container<T>) {
    Value list = Value::list();
    list.items.reserve(object.size());
    for (const typename T::value_type& item : object)
      list.items.push_back(simcheck::to_value(item));
    if constexpr (Hashed<T>) sort_canonically(list);
    return list;
  } else if constexpr (FixedSize<T>) {
    Value list = Value::list();
    std::apply(
        [&](const auto&... items) { (list.items.push_back(simcheck::to_value(items)), ...); },
        object);
    return list;
  } else if constexpr (Adaptor<T>) {
    return simcheck::to_value(container_of(object));
  } else {
    if constexpr (!std::is_empty_v<T>) unsupported_field_type<T>();
    return Value::object();
  }
}

/// Any type that a field may have, as one line of text.
template <class T>
std::string show(const T& object) {
  return detail::fields::to_text(simcheck::to_value(object));
}

}  // namespace simcheck
