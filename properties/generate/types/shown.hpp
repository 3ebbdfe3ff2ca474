#pragma once

#include <fmt/format.h>

#include <chrono>
#include <iosfwd>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>

#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/properties/generate/types/any.hpp>

namespace simcheck::detail::generate {

/// Stands for a value that there is no way to print.
inline constexpr std::string_view unprintable = "?";

std::string streamed(const void* object, void (*write)(std::ostream&, const void*));
Value shown_enumerator(const Enumerators& enumerators, std::int64_t number);

/// A value of any type at all, for people to read. A record holds what a generator was given, so
/// this is how a report shows what `map` made of that.
template <class T>
Value shown(const T& object) {
  using fields::is_a;
  if constexpr (fields::IsMarked<T>) {
    return generate::shown(object.field);
  } else if constexpr (std::same_as<T, bool> || Integer<T>) {
    return simcheck::to_value(object);
  } else if constexpr (std::floating_point<T>) {
    return Value::atom(text::real_text(object));
  } else if constexpr (std::is_enum_v<T>) {
    return shown_enumerator(enumerators_of<T>(), static_cast<std::int64_t>(object));
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::string_view>) {
    return Value::atom(std::string(object));
  } else if constexpr (std::same_as<T, const char*>) {
    return object != nullptr ? Value::atom(object) : Value();
  } else if constexpr (std::same_as<T, NodeId> || std::same_as<T, Word>) {
    return Value::atom(Word(object).text());
  } else if constexpr (is_a<T, std::chrono::duration>) {
    return generate::shown(object.count());
  } else if constexpr (is_a<T, std::chrono::time_point>) {
    return generate::shown(object.time_since_epoch());
  } else if constexpr (fields::Nullable<T>) {
    return object ? generate::shown(*object) : Value();
  } else if constexpr (is_a<T, std::variant>) {
    return [&object]<class... Types>(const std::variant<Types...>*) {
      Value held = std::visit([](const auto& item) { return generate::shown(item); }, object);
      const bool is_struct = held.kind == Value::Kind::object && held.text.empty();
      return fields::tagged(std::move(held), tags_of<Types...>()[object.index()], is_struct);
    }(&object);
  } else if constexpr (fields::HasFields<T>) {
    Value value = Value::object();
    fields::for_each_field(object, [&value](const std::string& name, const auto& field) {
      value.add(name, generate::shown(field));
    });
    return value;
  } else if constexpr (Adaptor<T>) {
    return generate::shown(fields::container_of(object));
  } else if constexpr (std::is_array_v<T> || StdArray<T> || Collection<T>) {
    Value list = Value::list();
    for (const auto& item : object) list.items.push_back(generate::shown(item));
    if constexpr (fields::Hashed<T>) fields::sort_canonically(list);
    return list;
  } else if constexpr (is_a<T, std::tuple> || is_a<T, std::pair>) {
    Value list = Value::list();
    std::apply(
        [&list](const auto&... items) { (list.items.push_back(generate::shown(items)), ...); },
        object);
    return list;
  } else if constexpr (Aggregate<T> && !DerivedAggregate<T>) {
    Value value = Value::object();
    visit_members(object, [&value](const auto&... members) {
      [[maybe_unused]] auto name = member_names<T>().begin();
      (value.add(*name++, generate::shown(members)), ...);
    });
    return value;
  } else if constexpr (std::is_class_v<T> &&
                       requires(std::ostream& out) { operator<<(out, object); }) {
    return Value::atom(streamed(&object, [](std::ostream& out, const void* erased) {
      operator<<(out, *static_cast<const T*>(erased));
    }));
  } else if constexpr (std::is_class_v<T> && fmt::has_formatter<T, fmt::format_context>::value) {
    return Value::atom(fmt::format("{}", object));
  } else {
    return Value::atom(std::string(unprintable));
  }
}

/// The same as the name of an alternative. Empty if it does not say which value this is.
std::string name_of_shown(const Value& value);

}  // namespace simcheck::detail::generate
