#pragma once

#include <limits>
#include <string>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/fields/fields.hpp>
#include <simcheck/core/kernel/fields/value.hpp>

namespace simcheck {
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

template <class T>
void load_alternative(const Value& value, T& variant);
template <class T>
void load_container(const Value& value, T& container);
template <class T>
void load_nullable(const Value& value, T& nullable);
template <class T>
void load_fields(const Value& value, T& object);

}  // namespace detail::fields

/// Loads what `to_value` made, or throws InputError. A field that the value lacks stays as it is.
template <class T>
void from_value(const Value& value, T& object) {
  using namespace detail::fields;
  if constexpr (SelfCoded<T>) {
    object.from_value(value);
  } else if constexpr (HasFields<T>) {
    load_fields(value, object);
  } else if constexpr (std::same_as<T, bool>) {
    object = expect_bool(value);
  } else if constexpr (std::integral<T>) {
    using Limits = std::numeric_limits<T>;
    object = static_cast<T>(expect_integer(value, Limits::min(), Limits::max()));
  } else if constexpr (std::is_enum_v<T>) {
    using Limits = std::numeric_limits<std::underlying_type_t<T>>;
    object = static_cast<T>(
        expect_enumerator(value, enumerator_names<T>(), Limits::min(), Limits::max()));
  } else if constexpr (std::floating_point<T>) {
    object = static_cast<T>(expect_real(value));
  } else if constexpr (std::same_as<T, std::string>) {
    object = expect_text(value);
  } else if constexpr (std::same_as<T, Instant>) {
    simcheck::from_value(value, object.ticks);
  } else if constexpr (std::same_as<T, NodeId>) {
    object = expect_node(value);
  } else if constexpr (std::same_as<T, Word>) {
    object = Word::intern(expect_text(value));
  } else if constexpr (std::same_as<T, Random>) {
    std::uint64_t state = 0;
    simcheck::from_value(value, state);
    object = Random(state);
  } else if constexpr (std::same_as<T, Value>) {
    object = value;
    object.key.clear();
  } else if constexpr (is_a<T, std::chrono::duration>) {
    typename T::rep count{};
    simcheck::from_value(value, count);
    object = T(count);
  } else if constexpr (is_a<T, std::chrono::time_point>) {
    typename T::duration since_epoch{};
    simcheck::from_value(value, since_epoch);
    object = T(since_epoch);
  } else if constexpr (Nullable<T>) {
    load_nullable(value, object);
  } else if constexpr (is_a<T, std::variant>) {
    load_alternative(value, object);
  } else if constexpr (Container<T>) {
    load_container(value, object);
  } else if constexpr (FixedSize<T>) {
    [[maybe_unused]] auto item = expect_list(value, std::tuple_size_v<T>).begin();
    std::apply([&](auto&... items) { (simcheck::from_value(*item++, items), ...); }, object);
  } else if constexpr (Adaptor<T>) {
    simcheck::from_value(value, const_cast<typename T::container_type&>(container_of(object)));
  } else if constexpr (std::is_empty_v<T>) {
    expect_members(value, {});
  } else {
    unsupported_field_type<T>();
  }
}

namespace detail::fields {

/// A field list hands out const references, but the object being loaded is not const.
template <class T>
auto& writable(const T& field) {
  if constexpr (IsMarked<T>) {
    return writable(field.field);
  } else {
    return const_cast<T&>(field);
  }
}

template <class T>
void load_fields(const Value& value, T& object) {
  expect_members(value, field_names<T>());
  for_each_field(object, [&value](const std::string& name, const auto& field) {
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
void load_nullable(const Value& value, T& nullable) {
  if (value.kind == Value::Kind::nil) {
    nullable.reset();
    return;
  }
  const Value& inner = Nullable<Pointee<T>> ? expect_list(value, 1)[0] : value;
  if constexpr (is_a<T, std::shared_ptr>) {
    // Others may share the old object, so it is replaced and never changed.
    auto fresh = std::make_shared<Pointee<T>>();
    simcheck::from_value(inner, *fresh);
    nullable = std::move(fresh);
  } else if constexpr (!std::default_initializable<Pointee<T>>) {
    if (!nullable) throw InputError("expected nil", value.line);
    simcheck::from_value(inner, *nullable);
  } else if constexpr (is_a<T, std::optional>) {
    simcheck::from_value(inner, nullable ? *nullable : nullable.emplace());
  } else {
    if (!nullable) nullable = std::make_unique<Pointee<T>>();
    simcheck::from_value(inner, *nullable);
  }
}

template <class T>
void load_alternative(const Value& value, T& variant) {
  const std::size_t index = expect_tag(value, variant_tags<T>());
  if (index != variant.index()) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      ((Index == index ? void(variant.template emplace<Index>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  }
  std::visit(
      [&value]<class U>(U& held) {
        simcheck::from_value(Struct<U> ? value : expect_wrapped(value), held);
      },
      variant);
}

template <class T>
void load_container(const Value& value, T& container) {
  using Element = typename ElementOf<T>::Type;
  if constexpr (FixedSize<T> || !std::default_initializable<Element>) {
    // The elements can only be those that the owner's constructor made.
    auto item = expect_list(value, container.size()).begin();
    for (auto& element : container) simcheck::from_value(*item++, element);
  } else {
    const std::vector<Value>& items = expect_list(value);
    container.clear();
    for (const Value& item : items) {
      Element element{};
      simcheck::from_value(item, element);
      if constexpr (Keyed<T>) {
        container.insert(std::move(element));
      } else {
        container.push_back(std::move(element));
      }
    }
  }
}

}  // namespace detail::fields
}  // namespace simcheck
