#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <variant>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/core/kernel/base/time.hpp>
#include <simcheck/core/kernel/base/word.hpp>
#include <simcheck/core/kernel/fields/names.hpp>
#include <simcheck/core/kernel/text/value.hpp>

// Field lists. A user names a type's fields once, and everything that needs the type's contents
// derives from that list:
//
//     identity.hpp     its fingerprint, which says whether two states are the same
//     equal.hpp        whether two values are equal
//     to_value.hpp     the Value, a tree of text, that files and reports show; from_value.hpp loads
//     it pack.hpp         compact bytes, for the states that the model checker keeps in memory
//     shape.hpp        the values that a plan allows, for generating and shrinking it
//
// walk.hpp sorts types into kinds for them.

/// Lists a type's fields, in a public section. Equality, hashing, snapshots, printing, and the
/// generation and shrinking of plans all derive from the list. A field may be wrapped in a mark:
///
///     SIMCHECK_FIELDS(term, multiset(messages), bookkeeping(next_id))
///
/// If the type has `void loaded()`, that runs after a load, to rebuild what the list leaves out or
/// to refuse the fields by throwing InputError.
#define SIMCHECK_FIELDS(...)                                                    \
  static constexpr const char* simcheck_field_source() { return #__VA_ARGS__; } \
  template <class SimcheckVisitor>                                              \
  void simcheck_fields(const SimcheckVisitor& simcheck_visit) const {           \
    using namespace ::simcheck::marks;                                          \
    simcheck_visit(__VA_ARGS__);                                                \
  }

namespace simcheck {
namespace detail::fields {

enum class Mark : std::uint8_t {
  none,
  multiset,
  per_node,
  bookkeeping,
  range,
  any_value,
  shrinkable,
  fixed
};

template <Mark Which, class T>
struct Marked {
  static constexpr Mark mark = Which;
  const T& field;
  base::Int128 low = 0;
  base::Int128 high = 0;
  double real_low = 0;  // The same bounds, for a real field.
  double real_high = 0;
};

/// Whether `range` bounds a real number when it marks a T.
template <class T>
constexpr bool is_bounded_as_real() {
  if constexpr (requires { typename T::rep; }) {
    return std::floating_point<typename T::rep>;
  } else if constexpr (requires(T nullable) { *nullable; }) {
    return is_bounded_as_real<std::remove_cvref_t<decltype(*std::declval<T>())>>();
  } else {
    return std::floating_point<T>;
  }
}

}  // namespace detail::fields

inline namespace marks {

/// A sequence whose order is no part of the state.
template <class T>
auto multiset(const T& field) {
  return detail::fields::Marked<detail::fields::Mark::multiset, T>{field};
}

/// A sequence indexed by `NodeId::index`, which symmetry reduction permutes along with the ids.
template <class T>
auto per_node(const T& field) {
  return detail::fields::Marked<detail::fields::Mark::per_node, T>{field};
}

/// Saved in snapshots, but no part of the state's identity: counters, causes, drawn delays.
template <class T>
auto bookkeeping(const T& field) {
  return detail::fields::Marked<detail::fields::Mark::bookkeeping, T>{field};
}

/// In a plan: a number, or a container's size, that is generated and shrunk within these bounds.
template <class T>
auto range(const T& field, detail::base::Int128 low, detail::base::Int128 high) {
  return detail::fields::Marked<detail::fields::Mark::range, T>{
      field, low, high, static_cast<double>(low), static_cast<double>(high)};
}

template <class T, class Low, class High>
  requires(detail::fields::is_bounded_as_real<T>() &&
           std::floating_point<std::common_type_t<Low, High>>)
auto range(const T& field, Low low, High high) {
  return detail::fields::Marked<detail::fields::Mark::range, T>{
      field, 0, 0, static_cast<double>(low), static_cast<double>(high)};
}

/// In a plan: generated from all that its type can hold, such as negative numbers, NaN and NUL.
template <class T>
auto any_value(const T& field) {
  return detail::fields::Marked<detail::fields::Mark::any_value, T>{field};
}

/// In a plan: never generated, but shrunk, a number or a size no further than `low`.
template <class T>
auto shrinkable(const T& field, detail::base::Int128 low = 0) {
  return detail::fields::Marked<detail::fields::Mark::shrinkable, T>{field, low, 0,
                                                                     static_cast<double>(low)};
}

/// In a plan: neither generated nor shrunk, like a timeout that the system's correctness rests on.
template <class T>
auto fixed(const T& field) {
  return detail::fields::Marked<detail::fields::Mark::fixed, T>{field};
}

}  // namespace marks

namespace detail::fields {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

// The kinds of type that a field may have. walk.hpp says in which order they are tried.

template <class T>
concept IsMarked = requires(T marked) {
  { T::mark } -> std::same_as<const Mark&>;
};

/// A type that does for itself what a field list would. It may also have
/// `void identify(auto& sink) const`; without that, its identity is its Value.
template <class T>
concept SelfCoded = requires(T& object, const Value& value) {
  { std::as_const(object).to_value() } -> std::same_as<Value>;
  object.from_value(value);
};

template <class T>
concept HasFields = requires { T::simcheck_field_source(); };

template <class T>
concept Nullable = is_a<T, std::optional> || is_a<T, std::unique_ptr> || is_a<T, std::shared_ptr>;

template <class T>
concept Container = requires(const T& container) {
  typename T::value_type;
  container.begin();
  container.size();
};

template <class T>
concept FixedSize = requires { std::tuple_size<T>::value; };

/// `std::queue`, `std::stack` and `std::priority_queue`.
template <class T>
concept Adaptor = requires { typename T::container_type; };

template <class T>
concept Keyed = requires { typename T::key_type; };

template <class T>
concept Hashed = requires { typename T::hasher; };

template <Adaptor T>
auto& container_of(T& adaptor) {
  struct Opened : std::remove_const_t<T> {
    using std::remove_const_t<T>::c;  // Protected, and named so by the standard.
  };
  return adaptor.*(&Opened::c);
}

/// What can be built and then inserted: a map's own value type has a const key.
template <class T>
struct ElementOf {
  using Type = typename T::value_type;
};
template <class T>
  requires requires { typename T::mapped_type; }
struct ElementOf<T> {
  using Type = std::pair<typename T::key_type, typename T::mapped_type>;
};

template <class T>
using Pointee = std::remove_cvref_t<decltype(*std::declval<T>())>;

template <HasFields T>
const std::vector<std::string>& field_names() {
  const base::HarnessScope scope;
  static const std::vector<std::string> names = split_field_names(T::simcheck_field_source());
  return names;
}

/// Calls `visit(name, field)` for each field, which may be marked.
template <HasFields T, class Visit>
void for_each_field(const T& object, const Visit& visit) {
  object.simcheck_fields([&](const auto&... fields) {
    [[maybe_unused]] auto name = field_names<T>().begin();
    (visit(*name++, fields), ...);
  });
}

template <class T>
concept Struct = HasFields<T> || std::is_empty_v<T>;

/// Only the user's own structs have the same name under every compiler; the rest go by index.
template <class Variant>
const std::vector<std::string>& variant_tags() {
  const base::HarnessScope scope;
  static const std::vector<std::string> tags = []<class... Types>(const std::variant<Types...>*) {
    return distinct_tags(std::array{(Struct<Types> ? type_name<Types>() : std::string_view())...});
  }(static_cast<const Variant*>(nullptr));
  return tags;
}

}  // namespace detail::fields
}  // namespace simcheck
