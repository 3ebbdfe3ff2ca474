#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/core/kernel/model/sampler.hpp>
#include <simcheck/core/kernel/text/characters.hpp>

// Random reals, lengths and characters that favour the values at which bugs gather. Integers are
// the kernel's: see model::Sampler.
namespace simcheck::detail::generate {

/// The upper bound of a length that has none.
inline constexpr std::size_t unbounded = std::numeric_limits<std::int32_t>::max();

struct RealRange {
  [[nodiscard]] bool contains(double number) const;

  /// The number in the range that is nearest to 0.
  [[nodiscard]] double simplest() const;

  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool with_nan = true;
  bool single = false;  // Only what a float can hold.
};

double sample_real(Random& random, model::Sampler& sampler, const RealRange& range);

/// Mostly up to twice `typical` beyond `low`. If `may_be_long`, it is now and then near a limit
/// that code is likely to have, such as 255 or `high`.
std::size_t sample_length(Random& random, model::Sampler& sampler, std::size_t low,
                          std::size_t high, std::size_t typical, bool may_be_long);

/// Picks the characters of one text. Texts differ in style, since a parser gets nowhere with
/// arbitrary bytes and a codec learns nothing from letters.
class CharacterSampler {
 public:
  CharacterSampler(Random& random, const text::Alphabet& alphabet);

  /// A rank in the alphabet.
  std::uint32_t next();

 private:
  enum class Style : std::uint8_t { few, letters, printable, awkward, anything, runs };

  std::uint32_t awkward_character();
  std::uint32_t any_character();

  Random* random_;
  const text::Alphabet* alphabet_;
  Style style_;
  std::uint32_t previous_;
};

}  // namespace simcheck::detail::generate
