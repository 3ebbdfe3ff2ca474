#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/properties/generate/source/source.hpp>

// Picking the parts that no record holds: the simplest, the enumerator's next, or a sample.
namespace simcheck::detail::generate {
namespace {

/// A record may nest 256 deep, and a value has a few levels of the record around it.
constexpr std::size_t deepest = 200;

/// How many items the inner lists of one value may have in all. A branch of a recursive type counts
/// as several, which keeps trees to some hundreds of nodes.
constexpr std::ptrdiff_t inner_items = 2000;
constexpr std::ptrdiff_t cost_of_a_branch = 4;

/// Within fewer branches than this, a type is more likely to be nested than recursive.
constexpr std::size_t shallow = 3;

constexpr base::Int128 all_bits = std::numeric_limits<std::uint64_t>::max();

/// A length takes one byte of a fuzzer's tape, or three if it is long, so that a changed byte
/// rarely makes a list huge.
std::size_t taped_length(model::Sampler& sampler, std::size_t low, std::size_t high,
                         std::size_t picked) {
  constexpr std::size_t escape = 255;
  constexpr std::size_t longest = 8192;
  const std::size_t room = std::min(high - low, longest);
  const std::size_t extra = std::min(picked - low, room);
  base::Int128 taped = sampler.taped(0, std::min(room, escape), std::min(extra, escape));
  if (taped == escape) taped = sampler.taped(0, room, extra);
  return low + static_cast<std::size_t>(taped);
}

/// A character that is one byte in the text is that byte on the tape, where a fuzzer that has seen
/// a comparison of strings looks for it.
std::uint32_t taped_character(model::Sampler& sampler, const text::Alphabet& alphabet,
                              std::uint32_t picked) {
  const char32_t code = alphabet.code_at(picked);
  const auto byte = static_cast<char32_t>(sampler.taped(0, 0xff, std::min<char32_t>(code, 0xff)));
  if (byte == 0xff && !alphabet.is_bytes()) {
    return static_cast<std::uint32_t>(sampler.taped(0, alphabet.size() - 1, picked));
  }
  return alphabet.rank_of(byte).value_or(byte % alphabet.size());
}

}  // namespace

void Source::start_sampling() {
  // Short lists find most bugs, and find them small. The long ones are for buffers and rebalancing.
  constexpr std::array<std::uint8_t, 8> typical_lengths = {1, 2, 4, 4, 8, 16, 24, 48};
  constexpr std::array<std::uint8_t, 8> full_depths = {3, 4, 5, 6, 8, 10, 14, 60};
  const std::uint64_t bits = supply_.random->next();
  typical_length_ = typical_lengths[bits % 8];
  // A fuzzer lengthens what is worth it, and hits the right bytes sooner on a short tape.
  if (supply_.sampler->has_tape()) typical_length_ = std::min<std::size_t>(typical_length_, 4);
  full_depth_ = full_depths[(bits >> 3) % 8];
  repeats_integers_ = (bits >> 6) % 32 == 0;
  budget_ = inner_items;
}

/// The simplest value, or the last sample, has been refused. The same again would be no use.
void Source::improvise() {
  if (supply_.random == nullptr) {
    own_random_ = Random(label_.key());
    supply_.random = &own_random_;
    supply_.sampler = &own_sampler_.emplace();
    start_sampling();
  }
  repeats_integers_ = false;
  budget_ = std::max(budget_, inner_items / 100);
  if (supply_.random->below(4) == 0) supply_.sampler->change_mix();
}

template <class Sample>
base::Int128 Source::pick(base::Int128 low, base::Int128 high, const Sample& sample) {
  if (supply_.random == nullptr) {
    const base::Int128 simplest = std::clamp<base::Int128>(0, low, high);
    if (supply_.enumerator == nullptr || low == high) return simplest;
    // A request holds signed numbers.
    const base::Int128 shift =
        high > std::numeric_limits<std::int64_t>::max() ? all_bits / 2 + 1 : 0;
    const auto shifted = [shift](base::Int128 bound) {
      return static_cast<std::int64_t>(bound - shift);
    };
    return shift + supply_.enumerator->answer({.label = label_,
                                               .low = shifted(low),
                                               .high = shifted(high),
                                               .usual = shifted(simplest)});
  }
  if (supply_.memory == nullptr) return sample();
  base::Int128 number = high + 1;
  if (const std::optional<std::uint64_t> bits = supply_.memory->repeat()) {
    number = low < 0 ? base::Int128{static_cast<std::int64_t>(*bits)} : base::Int128{*bits};
  }
  if (number < low || number > high) number = sample();
  supply_.memory->note(static_cast<std::uint64_t>(number));
  return number;
}

[[gnu::flatten]] base::Int128 Source::pick_integer(base::Int128 low, base::Int128 high) {
  return pick(low, high, [&] {
    const bool again = repeats_integers_ && last_integer_ >= low && last_integer_ <= high;
    if (!again) last_integer_ = supply_.sampler->integer(*supply_.random, low, high);
    return supply_.sampler->taped(low, high, *last_integer_);
  });
}

double Source::pick_real(const RealRange& range) {
  const auto bits_of = [&range](double real) -> base::Int128 {
    if (range.single) return std::bit_cast<std::uint32_t>(text::narrowed(real));
    return std::bit_cast<std::uint64_t>(real);
  };
  const base::Int128 most = range.single ? std::numeric_limits<std::uint32_t>::max() : all_bits;
  // A real is a value of its own to the memory, so that a later one can equal it.
  Memory* const memory = supply_.memory;
  const std::size_t first =
      memory != nullptr ? memory->begin(*supply_.random, &type_key<double>) : 0;
  const base::Int128 bits = pick(0, most, [&] {
    const double sample = sample_real(*supply_.random, *supply_.sampler, range);
    return supply_.sampler->taped(0, most, bits_of(sample));
  });
  if (memory != nullptr) memory->end(&type_key<double>, first);
  const double number = range.single
                            ? text::widened(std::bit_cast<float>(static_cast<std::uint32_t>(bits)))
                            : std::bit_cast<double>(static_cast<std::uint64_t>(bits));
  return range.contains(number) ? number : range.simplest();
}

std::size_t Source::pick_length(std::size_t low, std::size_t high, bool of_text) {
  if (low == high) return low;
  if (depth_ >= deepest) return low + pick_branch(Kind::list, 2);
  const auto length = static_cast<std::size_t>(pick(low, high, [&]() -> std::size_t {
    const bool spent = lists_ > 0 && budget_ <= 0;
    // Inner lists are shorter, or a value would grow as a power of the length.
    const std::size_t typical =
        std::max<std::size_t>(typical_length_ >> std::min<std::size_t>(lists_, 8), of_text ? 2 : 1);
    const bool dies_out = branches_ >= full_depth_ && !of_text && supply_.random->below(2) == 0;
    const std::size_t sample = spent || dies_out
                                   ? low
                                   : sample_length(*supply_.random, *supply_.sampler, low, high,
                                                   typical, of_text || branches_ < shallow);
    if (spent || !supply_.sampler->has_tape()) return sample;
    return taped_length(*supply_.sampler, low, high, sample);
  }));
  if (lists_ > 0) budget_ -= static_cast<std::ptrdiff_t>(of_text ? length / 16 : length);
  return length;
}

/// The first alternative is the simplest, and so the one that ends a recursion.
std::size_t Source::pick_branch(Kind kind, std::size_t count) {
  const bool can_recur = kind != Kind::choice;
  if (can_recur && depth_ >= deepest) {
    hit_depth_limit_ = supply_.enumerator != nullptr;
    return 0;
  }
  const bool deep = can_recur && branches_ >= shallow;
  if (deep && supply_.random != nullptr) {
    budget_ -= cost_of_a_branch;
    if (budget_ <= 0) return 0;
  }
  return static_cast<std::size_t>(pick(0, count - 1, [&] {
    Random& random = *supply_.random;
    std::size_t index =
        kind == Kind::nullable ? (random.below(5) != 0 ? 1 : 0) : random.below(count);
    if (can_recur && branches_ >= full_depth_ && random.below(3) != 0) index = 0;
    return supply_.sampler->taped(0, count - 1, index);
  }));
}

std::vector<std::uint32_t> Source::pick_text(const text::Alphabet& alphabet, std::size_t low,
                                             std::size_t high) {
  Memory* const memory = supply_.memory;
  const TypeKey type = &type_key<text::Alphabet>;
  const std::size_t first = memory != nullptr ? memory->begin(*supply_.random, type) : 0;
  std::vector<std::uint32_t> ranks(pick_length(low, high, true));
  std::optional<CharacterSampler> characters;
  for (std::uint32_t& rank : ranks) {
    rank = static_cast<std::uint32_t>(pick(0, alphabet.size() - 1, [&] {
      if (!characters) characters.emplace(*supply_.random, alphabet);
      const std::uint32_t sample = characters->next();
      return supply_.sampler->has_tape() ? taped_character(*supply_.sampler, alphabet, sample)
                                         : sample;
    }));
  }
  if (memory != nullptr) memory->end(type, first);
  return ranks;
}

}  // namespace simcheck::detail::generate
