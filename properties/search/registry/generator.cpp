#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>

#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/properties/search/registry/generator.hpp>

namespace simcheck::detail::registry {
namespace {

class Generator {
 public:
  Generator(std::uint64_t seed, int size) : random_(seed), size_(size) {}

  /// `standard` is null within lists, whose elements have no place in the default plan.
  Value value(const fields::Shape& shape, const Value* standard, int depth) {
    using enum fields::Shape::Kind;
    if (!is_drawn(shape)) return standard != nullptr ? *standard : Value();
    switch (shape.kind) {
      case integer:
        return Value::atom(fmt::format("{}{}", shape.prefix, within(shape, size_)));
      case real:
        return fraction(shape);
      case choice:
        return Value::atom(shape.names[below(shape.names.size())]);
      case text:
        return Value::atom(letters(length(shape, depth)));
      case list:
        return elements(shape, depth);
      case nullable:
        return below(4) == 0 ? Value() : value(shape.parts[0], nullptr, depth + 1);
      case variant:
        return alternative(shape, depth);
      case tuple:
      case object:
      case opaque:
        break;
    }
    return members(shape, standard, depth);
  }

 private:
  static bool is_drawn(const fields::Shape& shape) {
    return shape.generated && shape.kind != fields::Shape::Kind::opaque;
  }

  /// At the nominal size, since `inRange` narrows below it.
  std::uint64_t below(std::uint64_t bound) {
    return rc::gen::inRange<std::uint64_t>(0, bound)(random_.split(), rc::kNominalSize).value();
  }

  base::Int128 within(const fields::Shape& shape, int reach) {
    const base::Int128 low =
        shape.ranged ? shape.low : std::clamp<base::Int128>(0, shape.low, shape.high);
    const base::Int128 high = shape.ranged ? shape.high : std::min(shape.high, low + reach);
    // Bugs gather at the ends of a range, which uniform draws from a wide one would never reach.
    if (high - low > 100 && below(8) == 0) return below(2) == 0 ? low : high;
    return low +
           below(static_cast<std::uint64_t>(std::min<base::Int128>(high - low + 1, UINT64_MAX)));
  }

  /// Inner containers are shorter, or a plan would grow as a power of the size.
  std::size_t length(const fields::Shape& shape, int depth) {
    return static_cast<std::size_t>(within(shape, size_ >> std::min(2 + (2 * depth), 8)));
  }

  Value fraction(const fields::Shape& shape) {
    constexpr std::uint64_t grades = 1024;
    const double low = shape.ranged ? static_cast<double>(shape.low) : 0;
    const double high = shape.ranged ? static_cast<double>(shape.high) : size_;
    return fields::real_to_value(low +
                                 ((high - low) * static_cast<double>(below(grades + 1)) / grades));
  }

  std::string letters(std::size_t count) {
    return rc::gen::container<std::string>(count, rc::gen::character<char>())(random_.split(),
                                                                              size_)
        .value();
  }

  Value elements(const fields::Shape& shape, int depth) {
    Value list = Value::list();
    if (!is_drawn(shape.parts[0])) return list;
    for (std::size_t left = length(shape, depth); left > 0; --left) {
      list.items.push_back(value(shape.parts[0], nullptr, depth + 1));
    }
    return list;
  }

  Value alternative(const fields::Shape& shape, int depth) {
    const std::size_t index = below(shape.names.size());
    Value tagged = members(shape.parts[index], nullptr, depth + 1);
    tagged.text = shape.names[index];
    return tagged;
  }

  /// A member that is left out takes its default when the plan is completed.
  Value members(const fields::Shape& shape, const Value* standard, int depth) {
    const bool named = shape.kind != fields::Shape::Kind::tuple;
    Value whole = named ? Value::object() : Value::list();
    for (std::size_t i = 0; i < shape.parts.size(); ++i) {
      if (named && !is_drawn(shape.parts[i])) continue;
      Value member =
          value(shape.parts[i], standard != nullptr ? &standard->items[i] : nullptr, depth);
      whole.add(named ? shape.names[i] : "", std::move(member));
    }
    return whole;
  }

  rc::Random random_;
  int size_;
};

}  // namespace

Value generate_value(const fields::Shape& shape, const Value& standard, std::uint64_t seed,
                     int size) {
  return Generator(seed, size).value(shape, &standard, 0);
}

}  // namespace simcheck::detail::registry
