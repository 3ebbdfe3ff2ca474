#pragma once

#include <chrono>
#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include <simcheck/core/kernel/fields/fields.hpp>

// The one place that knows which types a field may have. `walk` sorts a type into one of a few
// kinds, and calls the visitor's member for that kind. Hashing, packing, printing, loading and the
// shapes of plans are each a visitor.
namespace simcheck::detail::fields {

/// A type that has no parts. Every visitor has an overload of `scalar` for each.
template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, std::string> ||
                 std::same_as<T, std::string_view> || std::same_as<T, Instant> ||
                 std::same_as<T, NodeId> || std::same_as<T, Word> || std::same_as<T, Value>;

/// Says how a type is stored as another, from which it can be constructed again. To support a new
/// type of field, add a specialisation here.
template <class T>
struct StoredAs {};

template <>
struct StoredAs<Random> {
  static std::uint64_t get(const Random& random) { return random.state(); }
};

template <class Count, class Period>
struct StoredAs<std::chrono::duration<Count, Period>> {
  static Count get(std::chrono::duration<Count, Period> duration) { return duration.count(); }
};

template <class Clock, class Duration>
struct StoredAs<std::chrono::time_point<Clock, Duration>> {
  static Duration get(std::chrono::time_point<Clock, Duration> time) {
    return time.time_since_epoch();
  }
};

template <class T>
concept StoredAsAnother = requires(const T& object) { StoredAs<T>::get(object); };

template <class T>
constexpr void unsupported_field_type() {
  static_assert(
      sizeof(T) == 0,
      "simcheck: a field has a type that field lists do not support (T, named beside this "
      "error). Give that type SIMCHECK_FIELDS, or leave the field out of the list.");
}

/// Visits one object, and leaves it to the visitor to walk the parts. A visitor that reads is given
/// a const object, and one that loads is not.
template <class Visitor, class Object>
[[gnu::always_inline]] inline void walk(const Visitor& visitor, Object& object) {
  using T = std::remove_const_t<Object>;
  if constexpr (IsMarked<T>) {
    visitor.marked(object);
  } else if constexpr (SelfCoded<T>) {
    visitor.self_coded(object);
  } else if constexpr (HasFields<T>) {
    visitor.structure(object);
  } else if constexpr (Scalar<T>) {
    visitor.scalar(object);
  } else if constexpr (StoredAsAnother<T>) {
    auto stored = StoredAs<T>::get(object);
    if constexpr (std::is_const_v<Object>) {
      fields::walk(visitor, std::as_const(stored));
    } else {
      fields::walk(visitor, stored);
      object = T(stored);
    }
  } else if constexpr (Nullable<T>) {
    visitor.nullable(object);
  } else if constexpr (is_a<T, std::variant>) {
    visitor.variant(object);
  } else if constexpr (Container<T>) {
    visitor.container(object);
  } else if constexpr (FixedSize<T>) {
    visitor.tuple(object);
  } else if constexpr (Adaptor<T>) {
    fields::walk(visitor, container_of(object));
  } else {
    if constexpr (!std::is_empty_v<T>) unsupported_field_type<T>();
    visitor.empty();
  }
}

/// A field list hands out const references, but the object being loaded is not const.
template <class T>
auto& writable(const T& field) {
  if constexpr (IsMarked<T>) {
    return writable(field.field);
  } else {
    return const_cast<T&>(field);
  }
}

/// Makes an optional or a pointer hold an object that can be loaded, and returns that. Null if it
/// is empty and its type has no default constructor.
template <Nullable T>
Pointee<T>* fill(T& nullable) {
  if constexpr (is_a<T, std::shared_ptr>) {
    // Others may share the old object, so it is replaced and never changed.
    const auto fresh = std::make_shared<Pointee<T>>();
    nullable = fresh;
    return fresh.get();
  } else {
    if constexpr (std::default_initializable<Pointee<T>>) {
      if constexpr (is_a<T, std::optional>) {
        if (!nullable) nullable.emplace();
      } else if (!nullable) {
        nullable = std::make_unique<Pointee<T>>();
      }
    }
    return nullable ? std::addressof(*nullable) : nullptr;
  }
}

/// Calls `visit` with a variant's alternative of that index, which it first makes the one held.
template <class Variant, class Visit>
void with_alternative(Variant& variant, std::size_t index, const Visit& visit) {
  const auto visit_at = [&]<std::size_t Index>() {
    if constexpr (!std::is_const_v<Variant>) {
      if (variant.index() != Index) variant.template emplace<Index>();
    }
    // Unlaundered, g++ 12 takes one alternative for another and warns of an overflow.
    visit(*std::launder(std::get_if<Index>(&variant)));
  };
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    ((Index == index ? visit_at.template operator()<Index>() : void()), ...);
  }(std::make_index_sequence<std::variant_size_v<Variant>>());
}

template <Container T>
void append(T& container, typename ElementOf<T>::Type&& element) {
  if constexpr (Keyed<T>) {
    container.insert(std::move(element));
  } else {
    container.push_back(std::move(element));
  }
}

}  // namespace simcheck::detail::fields
