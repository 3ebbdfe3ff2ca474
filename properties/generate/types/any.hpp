#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/generate/types/enums.hpp>
#include <simcheck/properties/generate/types/parts.hpp>

namespace simcheck {

/// Specialise this to say how a type is generated, from outside the type's own header:
///
///     template <>
///     struct simcheck::Arbitrary<Money> {
///       static auto generator() { return gen::construct<Money>(gen::between(0, 1'000'000)); }
///     };
template <class T>
struct Arbitrary;

}  // namespace simcheck

namespace simcheck::detail::generate {

/// How a generator of type G is drawn from. See draw.hpp.
template <class G>
struct Drawing;

template <class T>
concept Described = requires { Arbitrary<T>::generator(); };

/// Any value of a type.
template <class T>
T draw_any(Source& source);

template <class T>
T draw_member(Source& source, std::string_view name) {
  source.member(name);
  return draw_any<T>(source);
}

/// A built-in array cannot be returned, so it is filled in place.
template <class T>
void fill_with_any(Source& source, T& place) {
  if constexpr (std::is_array_v<T> || StdArray<T>) {
    const Source::Compound list = source.list(&type_key<T>, std::size(place), std::size(place));
    for (auto& item : place) fill_with_any(source, item);
  } else {
    place = draw_any<T>(source);
  }
}

/// A value within a field's `range`, which bounds a number or a length.
template <class T, class Marked>
T draw_in_range(Source& source, const Marked& range) {
  if constexpr (Integer<T>) {
    return static_cast<T>(source.integer(range.low, range.high));
  } else if constexpr (std::floating_point<T>) {
    return draw_real<T>(source,
                        {static_cast<T>(range.real_low), static_cast<T>(range.real_high), false});
  } else if constexpr (std::same_as<T, std::string>) {
    return source.text(std::nullopt, range.low, range.high);
  } else if constexpr (fields::is_a<T, std::chrono::duration>) {
    return T(draw_in_range<typename T::rep>(source, range));
  } else if constexpr (std::same_as<T, Instant>) {
    return {draw_in_range<Ticks>(source, range)};
  } else if constexpr (std::same_as<T, NodeId>) {
    return {draw_in_range<std::uint32_t>(source, range) - 1};
  } else if constexpr (fields::Nullable<T>) {
    return draw_nullable<T>(
        source, [&range](Source& from) { return draw_in_range<fields::Pointee<T>>(from, range); });
  } else if constexpr (Collection<T>) {
    return draw_collection<T>(source, draw_any<ItemOf<T>>, range.low, range.high);
  } else {
    return draw_any<T>(source);
  }
}

/// A field list hands out const references, but the object being filled is not const.
template <class Field>
void fill_field(Source& source, const Field& field) {
  if constexpr (!fields::IsMarked<Field>) {
    fill_with_any(source, const_cast<Field&>(field));
  } else if constexpr (Field::mark == fields::Mark::range) {
    using Type = std::remove_cvref_t<decltype(field.field)>;
    const_cast<Type&>(field.field) = draw_in_range<Type>(source, field);
  } else if constexpr (Field::mark != fields::Mark::fixed &&
                       Field::mark != fields::Mark::shrinkable) {
    fill_field(source, field.field);
  }
}

template <class T>
T draw_listed_fields(Source& source) {
  const Source::Compound members = source.object(&type_key<T>);
  T object{};
  fields::for_each_field(object, [&source](const std::string& name, const auto& field) {
    source.member(name);
    fill_field(source, field);
  });
  if constexpr (requires { object.loaded(); }) {
    try {
      object.loaded();
    } catch (const InputError&) {
      source.reject_for("`loaded`");
    }
  }
  return object;
}

/// Braces are evaluated from left to right under every compiler, as arguments are not.
template <class T, class... Types>
T draw_aggregate(Source& source, TypeList<Types...> /*members*/) {
  const Source::Compound members = source.object(&type_key<T>);
  [[maybe_unused]] auto name = member_names<T>().begin();
  if constexpr ((std::is_array_v<Types> || ...)) {
    T object{};
    visit_members(object, [&](auto&... places) {
      ((source.member(*name++), fill_with_any(source, places)), ...);
    });
    return object;
  } else {
    return T{draw_member<Types>(source, *name++)...};
  }
}

/// Draws whatever it is converted to. An optional would take the first as its own value, and so
/// never be empty.
struct AnyMember {
  template <class T>
  operator T() const {  // NOLINT(google-explicit-constructor)
    return draw_any<T>(*source);
  }
  Source* source;
};
struct OptionalMember {
  template <class T>
  operator std::optional<T>() const {  // NOLINT(google-explicit-constructor)
    return draw_any<std::optional<T>>(*source);
  }
  Source* source;
};

template <class T, std::size_t... Before>
constexpr bool optional_follows(std::index_sequence<Before...> /*before*/) {
  return requires { T{AnyInitializer{Before}..., std::nullopt}; };
}

template <class T, std::size_t... Index>
T draw_derived_aggregate(Source& source, std::index_sequence<Index...> /*initializers*/) {
  const Source::Compound members = source.tuple(&type_key<T>);
  return T{std::conditional_t<optional_follows<T>(std::make_index_sequence<Index>()),
                              OptionalMember, AnyMember>{&source}...};
}

template <class T, std::size_t... Index>
T draw_tuple(Source& source, std::index_sequence<Index...> /*positions*/) {
  const Source::Compound items = source.tuple(&type_key<T>);
  return T{draw_any<std::remove_cv_t<std::tuple_element_t<Index, T>>>(source)...};
}

/// The names of structs, and the positions of other types.
template <class... Types>
const std::vector<std::string>& tags_of() {
  static const std::vector<std::string> tags = fields::distinct_tags(
      std::array{(fields::HasFields<Types> || (Aggregate<Types> && !StdArray<Types>)
                      ? fields::type_name<Types>()
                      : std::string_view())...});
  return tags;
}

template <class T, std::size_t Index>
T draw_alternative(Source& source) {
  return T(std::in_place_index<Index>,
           draw_any<std::remove_cv_t<std::variant_alternative_t<Index, T>>>(source));
}

template <class T, std::size_t... Index>
T draw_variant(Source& source, std::index_sequence<Index...> /*positions*/) {
  constexpr std::array<T (*)(Source&), sizeof...(Index)> draws = {draw_alternative<T, Index>...};
  const Source::Compound variant = source.variant(
      &type_key<T>, Alternatives::named(tags_of<std::variant_alternative_t<Index, T>...>()));
  return draws[variant.number()](source);
}

/// An enum with no enumerators, such as `std::byte`, is a number with a type of its own.
template <class T>
T draw_enum(Source& source) {
  const Enumerators& enumerators = enumerators_of<T>();
  if (enumerators.names.empty()) return static_cast<T>(draw_any<std::underlying_type_t<T>>(source));
  return static_cast<T>(enumerators.numbers[source.choice(Alternatives::named(enumerators.names))]);
}

template <class T>
T draw_bitset(Source& source) {
  T bits;
  const Source::Compound list = source.list(&type_key<T>, bits.size(), bits.size());
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = source.integer(0, 1) != 0;
  return bits;
}

bool draw_bool(Source& source);

template <class T>
[[noreturn]] void cannot_generate() {
  static_assert(sizeof(T*) == 0,
                "simcheck: this type cannot be generated (T, named beside this error). Specialise "
                "simcheck::Arbitrary<T> with `static auto generator()`, which may return "
                "gen::construct<T>(...) or gen::map(...).");
  __builtin_unreachable();
}

template <class T>
T draw_any(Source& source) {
  using fields::is_a;
  if constexpr (Described<T>) {
    static const auto generator = Arbitrary<T>::generator();
    return Drawing<std::remove_const_t<decltype(generator)>>::from(source, generator);
  } else if constexpr (std::same_as<T, bool>) {
    return draw_bool(source);
  } else if constexpr (Integer<T>) {
    using Limits = std::numeric_limits<T>;
    return static_cast<T>(source.integer(Limits::min(), Limits::max()));
  } else if constexpr (std::floating_point<T>) {
    return draw_real<T>(source, {});
  } else if constexpr (std::is_enum_v<T>) {
    return draw_enum<T>(source);
  } else if constexpr (std::same_as<T, std::string>) {
    return source.text(std::nullopt, 0, unbounded);
  } else if constexpr (is_a<T, std::chrono::duration>) {
    return T(draw_any<typename T::rep>(source));
  } else if constexpr (is_a<T, std::chrono::time_point>) {
    return T(draw_any<typename T::duration>(source));
  } else if constexpr (fields::Nullable<T>) {
    return draw_nullable<T>(source, draw_any<fields::Pointee<T>>);
  } else if constexpr (is_a<T, std::variant>) {
    return draw_variant<T>(source, std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (StdArray<T> && std::default_initializable<T>) {
    T array{};
    fill_with_any(source, array);
    return array;
  } else if constexpr (TupleLike<T>) {
    return draw_tuple<T>(source, std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (fields::HasFields<T> && std::default_initializable<T>) {
    return draw_listed_fields<T>(source);
  } else if constexpr (Collection<T>) {
    return draw_collection<T>(source, draw_any<ItemOf<T>>, 0, unbounded);
  } else if constexpr (is_bitset<T>) {
    return draw_bitset<T>(source);
  } else if constexpr (DerivedAggregate<T>) {
    return draw_derived_aggregate<T>(source, std::make_index_sequence<initializer_count<T>>());
  } else if constexpr (Aggregate<T>) {
    return draw_aggregate<T>(source, MemberTypes<T>());
  } else if constexpr (Complex<T>) {
    using Part = typename T::value_type;
    const auto [real, imaginary] = draw_any<std::pair<Part, Part>>(source);
    return T(real, imaginary);
  } else {
    cannot_generate<T>();
  }
}

}  // namespace simcheck::detail::generate
