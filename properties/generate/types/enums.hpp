#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// Finds an enum's enumerators by asking the compiler to spell many values of it at once. Only those
// that have a name are spelled with one.
namespace simcheck::detail::generate {

struct Enumerators {
  std::vector<std::string> names;
  std::vector<std::int64_t> numbers;  // The nearest to 0 first.
};

/// The numbers that are tried: -128 to 1,023, which takes in codes such as HTTP's, and then each
/// larger power of two, for flags.
inline constexpr std::size_t dense_probes = 128 + 1024;
inline constexpr std::size_t all_probes = dense_probes + 54;

constexpr std::int64_t probed_number(std::size_t index) {
  if (index < dense_probes) return static_cast<std::int64_t>(index) - 128;
  return static_cast<std::int64_t>(std::uint64_t{1024} << (index - dense_probes));
}

/// `signature` spells `probed_number(0)`, `probed_number(1)` and so on, as values of an enum of
/// `size` bytes.
Enumerators enumerators_in(std::string_view signature, std::size_t size, bool is_signed);

template <auto... Values>
constexpr const char* spelled() {
  return __PRETTY_FUNCTION__;
}

// An enum with no fixed type is probed beyond the range of its enumerators. g++ allows that of a
// cast of the bits. clang 16 to 19 have a warning against it that is an error by default, and later
// ones refuse it, so there a plain number takes the place of such a probe.
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#endif
template <class E, std::underlying_type_t<E> Number>
constexpr auto probe_if_allowed() {
  if constexpr (requires { spelled<__builtin_bit_cast(E, Number)>(); }) {
    return __builtin_bit_cast(E, Number);
  } else {
    return 0;
  }
}

template <class E, std::size_t... Index>
const char* spelled_probes(std::index_sequence<Index...> /*probes*/) {
  using Number = std::underlying_type_t<E>;
  if constexpr (requires { E{Number{}}; }) {
    return spelled<__builtin_bit_cast(E, static_cast<Number>(probed_number(Index)))...>();
  } else {
    return spelled<probe_if_allowed<E, static_cast<Number>(probed_number(Index))>()...>();
  }
}
#ifdef __clang__
#pragma clang diagnostic pop
#endif

template <class E>
const Enumerators& enumerators_of() {
  constexpr std::size_t probes = sizeof(E) == 1 ? 256 : all_probes;
  static const Enumerators found =
      enumerators_in(spelled_probes<E>(std::make_index_sequence<probes>()), sizeof(E),
                     std::is_signed_v<std::underlying_type_t<E>>);
  return found;
}

}  // namespace simcheck::detail::generate
