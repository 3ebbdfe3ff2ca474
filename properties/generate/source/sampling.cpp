#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string_view>

#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/properties/generate/source/sampling.hpp>

// The odds in this file are a judgement, not a measurement: each kind of value is meant to come up
// several times in the thousand runs of a default search, and the tests check that it does.
namespace simcheck::detail::generate {
namespace {

template <class Real>
Real special_real(Random& random) {
  using Limits = std::numeric_limits<Real>;
  constexpr std::array<Real, 16> specials = {0,
                                             0,
                                             1,
                                             0.5,
                                             Limits::infinity(),
                                             Limits::infinity(),
                                             Limits::quiet_NaN(),
                                             Limits::quiet_NaN(),
                                             Limits::denorm_min(),
                                             Limits::min(),
                                             Limits::max(),
                                             Limits::epsilon(),
                                             2 / Limits::epsilon(),  // Whole numbers thin out here.
                                             0x1p31,
                                             0x1p63,
                                             0x1p64};
  return specials[random.below(specials.size())];
}

double with_any_sign(Random& random, double number) {
  return std::copysign(number, random.below(2) == 0 ? 1.0 : -1.0);
}

/// The number itself, or one time in four the next one above or below.
double or_neighbour(Random& random, double number, bool single) {
  if (random.below(4) != 0) return number;
  const double toward = with_any_sign(random, std::numeric_limits<double>::infinity());
  return single ? std::nextafter(static_cast<float>(number), static_cast<float>(toward))
                : std::nextafter(number, toward);
}

/// Any pattern of bits, in which those of `set` are 1 and those of `clear` are 0.
double from_bits(Random& random, double set, double clear, bool single) {
  if (!single) {
    return std::bit_cast<double>((random.next() | std::bit_cast<std::uint64_t>(set)) &
                                 ~std::bit_cast<std::uint64_t>(clear));
  }
  const auto bits_of = [](double real) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(real));
  };
  const auto bits = static_cast<std::uint32_t>(random.next());
  return text::widened(std::bit_cast<float>((bits | bits_of(set)) & ~bits_of(clear)));
}

double uniform_real(Random& random, const RealRange& range) {
  const double most =
      range.single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  const double share = static_cast<double>(random.next() >> 11) * 0x1p-53;
  // The difference of the bounds could overflow.
  return (std::max(range.low, -most) * (1 - share)) + (std::min(range.high, most) * share);
}

/// It may lie outside the range.
double favoured_real(Random& random, model::Sampler& sampler, const RealRange& range) {
  constexpr double exponent_bits = std::numeric_limits<double>::infinity();
  constexpr std::array<double, 4> scales = {10, 100, 1000, 1024};
  const std::uint64_t lot = random.below(16);
  if (lot < 4) {
    const double special =
        range.single ? special_real<float>(random) : special_real<double>(random);
    return with_any_sign(random, or_neighbour(random, special, range.single));
  }
  if (lot < 6) {
    return or_neighbour(random, random.below(2) == 0 ? range.low : range.high, range.single);
  }
  if (lot < 8) {
    using Limits = std::numeric_limits<std::int64_t>;
    return static_cast<double>(sampler.integer(random, Limits::min(), Limits::max()));
  }
  if (lot < 11) {
    return static_cast<double>(random.between(-2000, 2000)) / scales[random.below(scales.size())];
  }
  if (lot < 12) {
    // A NaN with a payload, or a denormal.
    return random.below(2) == 0 ? from_bits(random, exponent_bits, 0, range.single)
                                : from_bits(random, 0, exponent_bits, range.single);
  }
  if (lot < 14) return from_bits(random, 0, 0, range.single);
  const double scale = std::ldexp(1, static_cast<int>(random.between(-10, 40)));
  return uniform_real(random, {-scale, scale});
}

}  // namespace

bool RealRange::contains(double number) const {
  if (std::isnan(number)) return with_nan;
  // Whoever asks for numbers from 0 up expects no minus sign.
  if (number == 0 && low == 0 && std::signbit(number)) return std::signbit(low);
  return number >= low && number <= high;
}

double RealRange::simplest() const { return std::clamp(0.0, low, high); }

double sample_real(Random& random, model::Sampler& sampler, const RealRange& range) {
  const auto rounded = [&range](double number) {
    return range.single ? text::widened(text::narrowed(number)) : number;
  };
  if (range.with_nan || random.below(4) != 0) {
    const double number = rounded(favoured_real(random, sampler, range));
    if (range.contains(number)) return number;
  }
  const double number = rounded(uniform_real(random, range));
  return range.contains(number) ? number : range.simplest();
}

std::size_t sample_length(Random& random, model::Sampler& sampler, std::size_t low,
                          std::size_t high, std::size_t typical, bool may_be_long) {
  // Past a length that fits in a byte, and past a kilobyte. Longer values are slow to make, so they
  // come only where a bound asks for them.
  constexpr std::size_t long_length = 300;
  constexpr std::size_t very_long_length = 1100;
  constexpr std::size_t longest_asked_for = std::size_t{1} << 17;
  const std::size_t room = high - low;
  if (may_be_long && high != unbounded && random.below(room <= 2 * typical ? 2 : 4) == 0) {
    return static_cast<std::size_t>(
        sampler.integer(random, low, low + std::min(room, longest_asked_for)));
  }
  if (may_be_long && random.below(24) == 0) {
    const std::size_t most = random.below(4) == 0 ? very_long_length : long_length;
    return static_cast<std::size_t>(sampler.integer(random, low, low + std::min(room, most)));
  }
  return low + random.below(std::min(room, 2 * typical) + 1);
}

CharacterSampler::CharacterSampler(Random& random, const text::Alphabet& alphabet)
    : random_(&random),
      alphabet_(&alphabet),
      style_(static_cast<Style>(random.below(static_cast<std::uint64_t>(Style::runs) + 1))),
      previous_(any_character()) {}

std::uint32_t CharacterSampler::next() {
  constexpr std::uint32_t letters = 26;
  constexpr std::uint32_t printable = 95;
  const auto among_first = [this](std::uint32_t count) {
    return static_cast<std::uint32_t>(random_->below(std::min(count, alphabet_->size())));
  };
  switch (style_) {
    case Style::few:
      return among_first(3);
    case Style::letters:
      return alphabet_->is_listed() ? any_character() : among_first(letters);
    case Style::printable:
      return alphabet_->is_listed() ? any_character() : among_first(printable);
    case Style::awkward:
      return random_->below(2) == 0 ? awkward_character() : among_first(letters);
    case Style::anything:
      return any_character();
    case Style::runs:
      break;
  }
  if (random_->below(256) == 0) previous_ = any_character();
  return previous_;
}

/// What formats give a meaning to, and the ends of each length of UTF-8.
std::uint32_t CharacterSampler::awkward_character() {
  using namespace std::literals;
  constexpr std::u32string_view awkward =
      U"\0\0\0\n\n\r\t  \"\"''\\\\,,;:./%&<>=#-+{}[]()*?$0019\x7f\x80\xff\xc3\xe9\xdf"
      U"\u0130\u0301\u07ff\u0800\u2028\ud7ff\ue000\ufeff\ufffd\uffff\U00010000\U0001f600\U0010ffff"sv;
  const auto rank = alphabet_->rank_of(awkward[random_->below(awkward.size())]);
  return rank ? *rank : any_character();
}

std::uint32_t CharacterSampler::any_character() {
  // Nine tenths of Unicode take four bytes, so each length of UTF-8 gets an equal share.
  constexpr std::array<std::uint32_t, 4> ends = {0x80, 0x800, 0xf800, 0x10f800};
  const bool all_of_unicode = !alphabet_->is_bytes() && !alphabet_->is_listed();
  return static_cast<std::uint32_t>(
      random_->below(all_of_unicode ? ends[random_->below(ends.size())] : alphabet_->size()));
}

}  // namespace simcheck::detail::generate
