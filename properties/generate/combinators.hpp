#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <simcheck/properties/generate/draw.hpp>

namespace simcheck {

/// Any generator of values that convert to T, for where a generator's type must be written down.
template <class T>
class Gen {
 public:
  static constexpr bool computes = true;

  template <class G>
    requires(!std::same_as<G, Gen>)
  Gen(G generator)  // NOLINT(google-explicit-constructor)
      : generator_(new G(std::move(generator))),
        draw_([](const void* erased, detail::generate::Source& source) -> T {
          return detail::generate::draw_from(source, *static_cast<const G*>(erased));
        }) {}

  T operator()(detail::generate::Source& source) const { return draw_(generator_.get(), source); }

 private:
  std::shared_ptr<const void> generator_;
  T (*draw_)(const void*, detail::generate::Source&);
};

}  // namespace simcheck

// The types that the functions in generators.hpp return.
namespace simcheck::detail::generate {

/// Wide enough for an `int` and a `std::size_t` alike, so that a negative one can be refused.
using Length = base::Int128;

template <class T>
struct Any {
  static constexpr bool computes = Described<T>;
  T operator()(Source& source) const { return draw_any<T>(source); }
};

template <class T>
struct IntegersBetween {
  T operator()(Source& source) const {
    if (low < std::numeric_limits<T>::min() && low <= high) {
      source.refuse("has a negative bound and an unsigned one: give both the same type");
    }
    return static_cast<T>(source.integer(low, high));
  }
  base::Int128 low;
  base::Int128 high;
};

template <class T>
struct RealsBetween {
  T operator()(Source& source) const {
    return draw_real<T>(source, {static_cast<double>(low), static_cast<double>(high), false});
  }
  T low;
  T high;
};

struct Text {
  std::string operator()(Source& source) const {
    if (alphabet && alphabet->empty()) source.refuse("has an empty alphabet");
    return source.text(alphabet ? std::string_view(*alphabet) : std::string_view(), least, most);
  }
  std::optional<std::string> alphabet;
  Length least;
  Length most;
};

template <class Container>
struct Bytes {
  Container operator()(Source& source) const {
    if constexpr (std::same_as<Container, std::string>) {
      return source.text(std::nullopt, least, most);
    } else {
      static_assert(sizeof(ItemOf<Container>) == 1, "simcheck: gen::bytes needs items of one byte");
      return draw_collection<Container>(source, draw_any<ItemOf<Container>>, least, most);
    }
  }
  Length least;
  Length most;
};

template <class T>
struct ElementOf {
  T operator()(Source& source) const {
    const auto name_at = [](const void* owner, std::size_t index) {
      const T& value = (*static_cast<const std::vector<T>*>(owner))[index];
      return name_of_shown(generate::shown(value));
    };
    return values[source.choice({values.size(), &values, name_at})];
  }
  std::vector<T> values;
};

template <class Container, class G>
struct CollectionOf {
  static constexpr bool computes = Computes<G>;
  Container operator()(Source& source) const {
    return draw_collection<Container>(
        source, [this](Source& from) -> ItemOf<Container> { return draw_from(from, items); }, least,
        most);
  }
  G items;
  Length least;
  Length most;
};

template <class G>
struct OptionalOf {
  static constexpr bool computes = Computes<G>;
  auto operator()(Source& source) const {
    return draw_nullable<std::optional<ResultOf<G>>>(
        source, [this](Source& from) { return draw_from(from, item); });
  }
  G item;
};

template <class G, class Function>
struct Map {
  static constexpr bool computes = true;
  auto operator()(Source& source) const {
    auto value = draw_from(source, generator);
    source.checkpoint();
    return std::invoke(function, std::move(value));
  }
  G generator;
  Function function;
};

template <class G, class Predicate>
struct Filter {
  static constexpr bool computes = Computes<G>;
  auto operator()(Source& source) const {
    for (std::size_t attempts = 1;; ++attempts) {
      auto value = draw_from(source, generator);
      source.checkpoint();
      if (std::invoke(keeps, std::as_const(value))) return value;
      source.redraw(attempts, file, line);
    }
  }
  G generator;
  Predicate keeps;
  const char* file;
  int line;
};

/// A record holds both values, as `[first second]`.
template <class G, class Function>
struct FlatMap {
  static constexpr bool computes = true;
  auto operator()(Source& source) const {
    const Source::Compound both = source.tuple(&type_key<FlatMap>);
    auto first = draw_from(source, generator);
    source.checkpoint();
    return draw_from(source, std::invoke(function, std::move(first)));
  }
  G generator;
  Function function;
};

template <class T, class... Generators>
struct OneOf {
  static constexpr bool computes = true;
  using Type =
      typename std::conditional_t<std::is_void_v<T>, std::common_type<ResultOf<Generators>...>,
                                  std::type_identity<T>>::type;

  Type operator()(Source& source) const {
    const Source::Compound variant = source.variant(&type_key<OneOf>, {sizeof...(Generators)});
    return draw_at<0>(source, variant.number());
  }

  template <std::size_t Index>
  Type draw_at(Source& source, std::size_t wanted) const {
    if constexpr (Index + 1 < sizeof...(Generators)) {
      if (wanted > Index) return draw_at<Index + 1>(source, wanted);
    }
    return draw_from(source, std::get<Index>(generators));
  }

  std::tuple<Generators...> generators;
};

/// A plain struct's parts are recorded under its members' names, and any other type's in a list.
template <class T, class... Generators>
struct Construct {
  static constexpr bool has_names = [] {
    if constexpr (Aggregate<T> && !TupleLike<T>) {
      return !DerivedAggregate<T> && member_count<T> >= sizeof...(Generators);
    }
    return false;
  }();
  static constexpr bool computes = !(has_names || TupleLike<T>) || (Computes<Generators> || ...);

  T operator()(Source& source) const {
    const Source::Compound parts =
        has_names ? source.object(&type_key<T>) : source.tuple(&type_key<T>);
    return build(source, std::index_sequence_for<Generators...>());
  }

  template <std::size_t... Index>
  T build(Source& source, std::index_sequence<Index...> /*positions*/) const {
    // Braces are evaluated from left to right under every compiler, as arguments are not.
    [[maybe_unused]] std::tuple<ResultOf<Generators>...> parts{draw_part<Index>(source)...};
    if constexpr (std::is_aggregate_v<T>) {
      return T{std::move(std::get<Index>(parts))...};
    } else {
      source.checkpoint();
      return T(std::move(std::get<Index>(parts))...);
    }
  }

  template <std::size_t Index>
  auto draw_part(Source& source) const {
    if constexpr (has_names) source.member(member_names<T>()[Index]);
    return draw_from(source, std::get<Index>(generators));
  }

  std::tuple<Generators...> generators;
};

const std::vector<std::string>& leaf_and_branch();

template <class T>
struct Recursive {
  T operator()(Source& source) const {
    const Source::Compound variant =
        source.variant(&type_key<Recursive>, Alternatives::named(leaf_and_branch()));
    return variant.number() == 0 ? leaf(source) : (*branch)(source);
  }
  Gen<T> leaf;
  std::optional<Gen<T>> branch;
};

/// The branch refers to the whole without owning it, or the two would keep each other alive.
template <class T, class Leaf, class Branch>
Gen<T> make_recursive(Leaf leaf, const Branch& branch) {
  const auto whole = std::make_shared<Recursive<T>>(Recursive<T>{std::move(leaf), std::nullopt});
  const Gen<T> self = [within = whole.get()](Source& source) { return (*within)(source); };
  whole->branch.emplace(branch(self));
  return [whole](Source& source) { return (*whole)(source); };
}

}  // namespace simcheck::detail::generate
