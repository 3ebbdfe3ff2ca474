#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/properties/generate/plans.hpp>
#include <simcheck/properties/generate/source/sampling.hpp>

namespace simcheck::detail::generate {
namespace {

using fields::Shape;

class PlanGenerator {
 public:
  PlanGenerator(std::uint64_t seed, int size) : random_(seed), size_(size) {}

  /// `standard` is null within lists, whose elements have no place in the default plan.
  Value value(const Shape& shape, const Value* standard, int depth) {
    using enum Shape::Kind;
    if (!is_drawn(shape)) return standard != nullptr ? *standard : Value();
    switch (shape.kind) {
      case integer:
        return Value::atom(fmt::format("{}{}", shape.prefix, number(shape)));
      case real:
        return Value::atom(text::real_text(fraction(shape)));
      case choice:
        return Value::atom(shape.names[random_.below(shape.names.size())]);
      case text:
        return Value::atom(characters(shape, length(shape, depth)));
      case list:
        return elements(shape, depth);
      case nullable:
        return random_.below(4) == 0 ? Value() : value(shape.parts[0], nullptr, depth + 1);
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
  static bool is_drawn(const Shape& shape) {
    return shape.generated && shape.kind != Shape::Kind::opaque;
  }

  /// What an unmarked field gets: from 0 up to `reach`.
  base::Int128 modest(const Shape& shape, int reach) {
    const base::Int128 low = std::clamp<base::Int128>(0, shape.low, shape.high);
    const base::Int128 high = std::min(shape.high, low + reach);
    return low + random_.below(static_cast<std::uint64_t>(high - low) + 1);
  }

  base::Int128 marked(const Shape& shape) {
    if (shape.low > shape.high) {
      throw InputError(
          fmt::format("a field has an empty range, from {} to {}", shape.low, shape.high));
    }
    return sampler_.integer(random_, shape.low, shape.high);
  }

  base::Int128 number(const Shape& shape) {
    return shape.ranged || shape.any_value ? marked(shape) : modest(shape, size_);
  }

  /// Inner containers are shorter, or a plan would grow as a power of the size.
  std::size_t length(const Shape& shape, int depth) {
    return static_cast<std::size_t>(
        shape.ranged ? marked(shape) : modest(shape, size_ >> std::min(2 + (2 * depth), 8)));
  }

  double fraction(const Shape& shape) {
    if (!(shape.real_low <= shape.real_high)) {
      throw InputError(fmt::format("a field has an empty range, from {} to {}", shape.real_low,
                                   shape.real_high));
    }
    if (shape.ranged || shape.any_value) {
      return sample_real(random_, sampler_,
                         {shape.real_low, shape.real_high, !shape.ranged, shape.single});
    }
    constexpr std::uint64_t grades = 1024;  // Few enough that the numbers have short decimals.
    return size_ * static_cast<double>(random_.below(grades + 1)) / grades;
  }

  /// An unmarked text is printable ASCII, and half of it is small letters.
  std::string characters(const Shape& shape, std::size_t count) {
    const text::Alphabet bytes;
    CharacterSampler any(random_, bytes);
    std::string text;
    while (text.size() < count) {
      const auto plain = static_cast<std::uint32_t>(random_.below(random_.below(2) == 0 ? 26 : 95));
      bytes.append(text, shape.ranged || shape.any_value ? any.next() : plain);
    }
    return text;
  }

  Value elements(const Shape& shape, int depth) {
    Value list = Value::list();
    if (!is_drawn(shape.parts[0])) return list;
    for (std::size_t left = length(shape, depth); left > 0; --left) {
      list.items.push_back(value(shape.parts[0], nullptr, depth + 1));
    }
    return list;
  }

  Value alternative(const Shape& shape, int depth) {
    const std::size_t index = random_.below(shape.names.size());
    Value tagged = members(shape.parts[index], nullptr, depth + 1);
    tagged.text = shape.names[index];
    return tagged;
  }

  /// A member that is left out takes its default when the plan is completed.
  Value members(const Shape& shape, const Value* standard, int depth) {
    const bool named = shape.kind != Shape::Kind::tuple;
    Value whole = named ? Value::object() : Value::list();
    for (std::size_t i = 0; i < shape.parts.size(); ++i) {
      if (named && !is_drawn(shape.parts[i])) continue;
      Value member =
          value(shape.parts[i], standard != nullptr ? &standard->items[i] : nullptr, depth);
      whole.add(named ? shape.names[i] : "", std::move(member));
    }
    return whole;
  }

  Random random_;
  model::Sampler sampler_;
  int size_;
};

/// Walks down the generator's own shrinks of a plan. When those run out it tries fresh plans, the
/// smallest first, since a generator may shrink poorly or not at all.
class SimplerPlans {
 public:
  SimplerPlans(PlanFunction source, std::optional<run::PlanOrigin> origin,
               std::function<std::optional<Value>(Value)> complete)
      : source_(std::move(source)), complete_(std::move(complete)) {
    if (origin) kept_ = generate(origin->seed, origin->size);
  }

  std::optional<Value> operator()(bool last_was_kept) {
    if (last_was_kept) kept_ = std::move(last_);
    if (last_was_kept || !in_round_) {
      shrinks_ = kept_ && kept_->shrinks ? kept_->shrinks() : nullptr;
      if (!std::exchange(in_round_, true)) samples_ = 0;
    }
    while (advance()) {
      std::optional<Value> plan = last_ ? complete_(last_->plan) : std::nullopt;
      if (plan) return plan;
    }
    in_round_ = false;
    return std::nullopt;
  }

 private:
  bool advance() {
    // About a quarter of a default search: a failure that so many small plans miss needs a large
    // one.
    constexpr std::array<int, 10> sizes = {0, 1, 2, 3, 5, 8, 13, 21, 34, 55};
    constexpr std::size_t samples_of_a_size = 24;
    last_ = shrinks_ ? shrinks_() : std::nullopt;
    if (last_) return true;
    shrinks_ = nullptr;
    if (samples_ == sizes.size() * samples_of_a_size) return false;
    last_ = generate(base::scramble(samples_), sizes[samples_ / samples_of_a_size]);
    ++samples_;
    return true;
  }

  [[nodiscard]] std::optional<ShrinkablePlan> generate(std::uint64_t seed, int size) const {
    if (const auto* shrinking = source_.target<ShrinkingPlanSource>()) {
      return shrinking->generate(seed, size);
    }
    std::optional<Value> plan = source_(seed, size);
    return plan ? std::optional(ShrinkablePlan{std::move(*plan)}) : std::nullopt;
  }

  PlanFunction source_;
  std::function<std::optional<Value>(Value)> complete_;
  std::optional<ShrinkablePlan> kept_;
  std::optional<ShrinkablePlan> last_;
  ShrinkablePlan::Shrinks shrinks_;
  std::size_t samples_ = 0;
  bool in_round_ = false;
};

}  // namespace

Value generate_plan(const Shape& shape, const Value& standard, std::uint64_t seed, int size) {
  return PlanGenerator(seed, size).value(shape, &standard, 0);
}

std::optional<Value> ShrinkingPlanSource::operator()(std::uint64_t seed, int size) const {
  std::optional<ShrinkablePlan> generated = generate(seed, size);
  return generated ? std::optional(std::move(generated->plan)) : std::nullopt;
}

std::function<std::optional<Value>(bool)> simpler_plans(
    const PlanFunction& source, std::optional<run::PlanOrigin> origin,
    std::function<std::optional<Value>(Value)> complete) {
  if (!source || source.target<FreelyShrunkPlanSource>() != nullptr) return {};
  // The shrinker copies this function, and the copies must share their place.
  const auto plans = std::make_shared<SimplerPlans>(source, origin, std::move(complete));
  return [plans](bool last_was_kept) { return (*plans)(last_was_kept); };
}

}  // namespace simcheck::detail::generate
