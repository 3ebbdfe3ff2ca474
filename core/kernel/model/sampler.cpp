#include <algorithm>
#include <bit>

#include <simcheck/core/kernel/model/sampler.hpp>

namespace simcheck::detail::model {
namespace {

using base::Int128;

Int128 uniform_integer(Random& random, Int128 low, Int128 high) {
  const std::uint64_t count = static_cast<std::uint64_t>(high - low) + 1;
  return low + (count == 0 ? random.next() : random.below(count));
}

/// A number whose count of bits is uniform, up to that of `most`.
Int128 of_any_magnitude(Random& random, Int128 most) {
  const auto bits = random.below(std::bit_width(static_cast<std::uint64_t>(most)));
  return (Int128{1} << bits) + random.below(std::uint64_t{1} << bits);
}

/// A power of two, or one time in four of ten, that is at most `most`.
Int128 round_number(Random& random, Int128 most) {
  const auto bits = random.below(std::bit_width(static_cast<std::uint64_t>(most)));
  if (random.below(4) != 0) return Int128{1} << bits;
  Int128 power = 1;
  while (power * 10 <= Int128{1} << bits) power *= 10;
  return power;
}

/// 0 half of the time, and otherwise mostly 1 or -1.
Int128 slight_offset(Random& random) {
  constexpr std::array<int, 16> offsets = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, -1, -1, -1, 2, -2};
  return offsets[random.below(offsets.size())];
}

/// The number at a distance from `origin`, on a side on which the range goes on.
Int128 away_from(Random& random, Int128 origin, Int128 distance, Int128 low, Int128 high) {
  const bool down = origin == high || (origin != low && random.below(2) == 0);
  return down ? origin - distance : origin + distance;
}

Int128 small_integer(Random& random, Int128 low, Int128 high) {
  const Int128 simplest = std::clamp<Int128>(0, low, high);
  return away_from(random, simplest, random.below(std::uint64_t{2} << random.below(4)), low, high);
}

std::size_t bytes_to_hold(Int128 low, Int128 high) {
  const Int128 most = low < 0 ? 2 * std::max(high, -low - 1) + 1 : high;
  const std::size_t bits = std::bit_width(static_cast<std::uint64_t>(most));
  return std::bit_ceil((bits + 7) / 8);
}

}  // namespace

[[gnu::flatten]] Int128 Sampler::integer(Random& random, Int128 low, Int128 high) {
  if (high - low <= narrow) return uniform_integer(random, low, high);
  if (mix_ == Mix::undecided) {
    // One run in eight each: often enough for a search of a hundred runs to have a dozen.
    const std::uint64_t lot = random.below(8);
    mix_ = lot == 0 ? Mix::small : lot == 1 ? Mix::uniform : Mix::varied;
  }
  Int128 number = high + 1;
  if (mix_ == Mix::small) number = small_integer(random, low, high);
  if (mix_ == Mix::varied) number = favoured(random, low, high);
  if (number < low || number > high) number = uniform_integer(random, low, high);
  earlier_[picks_++ % earlier_.size()] = static_cast<std::uint64_t>(number);
  return number;
}

/// The shares, in sixteenths, are a judgement. Each kind of value comes up some tens of times in a
/// thousand runs, and over a third of picks stay uniform, for amounts whose sum must grow.
Int128 Sampler::favoured(Random& random, Int128 low, Int128 high) const {
  const Int128 simplest = std::clamp<Int128>(0, low, high);
  const std::uint64_t lot = random.below(16);
  if (lot < 2) return small_integer(random, low, high);
  if (lot < 3) return (random.below(2) == 0 ? low : high) + slight_offset(random);
  if (lot < 5) {
    const Int128 power = round_number(random, std::max(high, -low));
    return away_from(random, 0, power + random.between(-1, 1), std::min<Int128>(low, 0),
                     std::max<Int128>(high, 0));
  }
  if (lot < 7) {
    const Int128 distance = of_any_magnitude(random, std::max(high - simplest, simplest - low));
    return away_from(random, simplest, distance, low, high);
  }
  if (lot < 10 && picks_ > 0) {
    const std::uint64_t bits = earlier_[random.below(std::min(picks_, earlier_.size()))];
    const Int128 number = low < 0 ? Int128{static_cast<std::int64_t>(bits)} : Int128{bits};
    return number + slight_offset(random);
  }
  return uniform_integer(random, low, high);
}

Int128 Sampler::exchange_with_tape(Int128 low, Int128 high, Int128 picked) {
  const std::size_t width = bytes_to_hold(low, high);
  Int128 number = 0;
  for (std::size_t i = 0; i < width; ++i, ++tape_used_) {
    if (tape_used_ == tape_->size()) *tape_ += static_cast<char>(picked >> (8 * i));
    number |= Int128{static_cast<unsigned char>((*tape_)[tape_used_])} << (8 * i);
  }
  const Int128 values = Int128{1} << (8 * width);
  const Int128 with_sign = low < 0 && number >= values / 2 ? number - values : number;
  return with_sign >= low && with_sign <= high ? with_sign : low + (number % (high - low + 1));
}

}  // namespace simcheck::detail::model
