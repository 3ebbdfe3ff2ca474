#pragma once

#include <bit>
#include <cstring>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/core/kernel/fields/walk.hpp>
#include <simcheck/core/kernel/text/text.hpp>

// What makes two states the same: their fields, less bookkeeping and meaningless order.
namespace simcheck::detail::fields {

template <class T>
concept PlainScalars = requires(const T& container) {
  container.data();
} && (std::integral<typename T::value_type> || std::is_enum_v<typename T::value_type>);

/// Feeds an object's identity to a sink, which has the members of BasicHasher below.
template <class Sink, class T>
void identify(Sink& sink, const T& object);

template <class Sink>
struct Identify {
  template <class T>
  void marked(const T& object) const {
    if constexpr (T::mark == Mark::multiset) {
      sink.unordered(object.field);
    } else if constexpr (T::mark == Mark::per_node) {
      sink.per_node(object.field);
    } else if constexpr (T::mark != Mark::bookkeeping) {
      identify(sink, object.field);
    } else if constexpr (requires { sink.bookkeeping(); }) {
      sink.bookkeeping();
    }
  }

  void self_coded(const auto& object) const { scalar(object.to_value()); }

  void structure(const auto& object) const {
    object.simcheck_fields([this](const auto&... parts) { (identify(sink, parts), ...); });
  }

  template <class T>
    requires std::integral<T> || std::is_enum_v<T>
  void scalar(T number) const {
    sink.word(static_cast<std::uint64_t>(number));
  }
  void scalar(std::floating_point auto number) const {
    sink.word(std::bit_cast<std::uint64_t>(static_cast<double>(number)));
  }
  void scalar(std::string_view text) const { container(text); }
  void scalar(Instant instant) const { sink.instant(instant); }
  void scalar(NodeId node) const { sink.node(node); }
  void scalar(Word word) const { sink.word(word.key()); }
  void scalar(const Value& value) const { container(text::to_text(value)); }

  void nullable(const auto& object) const {
    sink.word(object ? 1 : 0);
    if (object) identify(sink, *object);
  }

  void variant(const auto& object) const {
    sink.word(object.index());
    std::visit([this](const auto& held) { identify(sink, held); }, object);
  }

  template <class T>
  void container(const T& items) const {
    if constexpr (Hashed<T>) {
      sink.unordered(items);
    } else if constexpr (Keyed<T>) {
      sink.sorted(items);
    } else {
      if constexpr (!FixedSize<T>) sink.word(items.size());
      if constexpr (PlainScalars<T>) {
        sink.bytes(items.data(), items.size() * sizeof(typename T::value_type));
      } else {
        for (const typename T::value_type& item : items) identify(sink, item);
      }
    }
  }

  void tuple(const auto& object) const {
    std::apply([this](const auto&... items) { (identify(sink, items), ...); }, object);
  }

  void empty() const {}

  Sink& sink;
};

template <class Sink, class T>
void identify(Sink& sink, const T& object) {
  if constexpr (requires { object.identify(sink); }) {
    object.identify(sink);
  } else {
    walk(Identify<Sink>{sink}, object);
  }
}

/// How instants count towards a state's identity.
struct TimeFrame {
  bool ignored = false;
  Instant origin;

  /// "Never" stays itself in every frame.
  [[nodiscard]] constexpr std::uint64_t offset_of(Instant instant) const {
    if (ignored) return 0;
    const auto ticks = static_cast<std::uint64_t>(instant.ticks);
    return instant == Instant::never() ? ticks : ticks - static_cast<std::uint64_t>(origin.ticks);
  }
};

/// Hashes one word after another. Stored digests depend on it.
class ChainedHash {
 public:
  void add(std::uint64_t word) { hash_ = base::combine(hash_, word); }
  [[nodiscard]] std::uint64_t result() const { return base::scramble(hash_ + base::golden_gamma); }

 private:
  std::uint64_t hash_ = 0;
};

/// Sums the products of keyed pairs of words, as XXH3 does, so no multiplication waits for another.
/// It suits states of a fixed size, for which the compiler works out the keys.
class PairedHash {
 public:
  void add(std::uint64_t word) {
    const std::uint64_t keyed = word ^ base::scramble(++count_ * base::golden_gamma);
    if (count_ % 2 == 0) sum_ += base::folded_product(held_, keyed);
    held_ = keyed;
  }

  [[nodiscard]] std::uint64_t result() const {
    return base::scramble(count_ % 2 == 0 ? sum_
                                          : sum_ + base::folded_product(held_, base::golden_gamma));
  }

 private:
  std::uint64_t sum_ = 0;
  std::uint64_t held_ = 0;
  std::uint64_t count_ = 0;
};

/// The sink that gives a 64-bit fingerprint.
template <class Hash>
class BasicHasher {
 public:
  BasicHasher() = default;
  explicit BasicHasher(TimeFrame frame) : frame_(frame) {}

  void word(std::uint64_t word) { hash_.add(word); }
  void instant(Instant instant) { word(frame_.offset_of(instant)); }
  void node(NodeId node) { word(node.index); }

  /// The size has been fed already, or is fixed.
  void bytes(const void* data, std::size_t size) {
    const auto* bytes = static_cast<const char*>(data);
    if (size > 32) {
      word(base::hash_bytes({bytes, size}));
      return;
    }
    for (std::size_t offset = 0; offset < size; offset += sizeof(std::uint64_t)) {
      std::uint64_t chunk = 0;
      std::memcpy(&chunk, bytes + offset,
                  size - offset < sizeof chunk ? size - offset : sizeof chunk);
      word(chunk);
    }
  }

  template <class Items>
  void unordered(const Items& items) {
    std::uint64_t sum = 0;  // Unlike xor, a sum tells two equal items from none.
    for (const auto& item : items) {
      BasicHasher hasher(frame_);
      identify(hasher, item);
      sum += hasher.result();
    }
    word(sum);
  }

  /// The items of a set or map, whose order would change if node ids were permuted.
  template <class Items>
  void sorted(const Items& items) {
    word(items.size());
    for (const auto& item : items) identify(*this, item);
  }

  template <class Items>
  void per_node(const Items& items) {
    identify(*this, items);
  }

  [[nodiscard]] std::uint64_t result() const { return hash_.result(); }

 private:
  Hash hash_;
  TimeFrame frame_;
};

using Hasher = BasicHasher<ChainedHash>;

template <class T>
std::uint64_t fingerprint(const T& object, TimeFrame frame = {}) {
  Hasher hasher(frame);
  identify(hasher, object);
  return hasher.result();
}

template <class T>
[[gnu::flatten]] std::uint64_t fingerprint_in_pairs(const T& object, TimeFrame frame) {
  BasicHasher<PairedHash> hasher(frame);
  identify(hasher, object);
  return hasher.result();
}

}  // namespace simcheck::detail::fields
