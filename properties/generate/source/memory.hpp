#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/base/random.hpp>

namespace simcheck::detail::generate {

/// Tells one kind of generator from another, by the address of its `type_key`.
using TypeKey = const void*;

template <class T>
inline constexpr char type_key = 0;

/// What one run has drawn so far, so that a later value can equal or nearly equal an earlier one: a
/// key that is looked up after it was stored, or two records that differ in one field.
///
/// A value is remembered as the picks that made it, and repeated by giving the same picks again.
class Memory {
 public:
  Memory() { picks_.reserve(256); }

  /// A value starts. Now and then this decides that it shall repeat an earlier one of its type.
  /// Returns what `end` needs.
  std::size_t begin(Random& random, TypeKey type);
  void end(TypeKey type, std::size_t first_pick);

  /// The next pick of the value that is being repeated, if any.
  std::optional<std::uint64_t> repeat() {
    if (next_ == last_) return std::nullopt;
    return next_++ == changed_ ? std::nullopt : std::optional(picks_[next_ - 1]);
  }

  void note(std::uint64_t pick) { picks_.push_back(pick); }

  /// Forgets everything if it holds much. No value may be in progress.
  void trim();

 private:
  struct Span {
    TypeKey type = nullptr;
    std::size_t first = 0;
    std::size_t last = 0;
  };

  std::vector<std::uint64_t> picks_;
  std::array<Span, 32> spans_{};  // The latest values, in a ring.
  std::size_t values_ = 0;
  std::size_t depth_ = 0;

  // The repetition in progress.
  std::size_t next_ = 0;
  std::size_t last_ = 0;
  std::size_t changed_ = 0;  // The one pick that is made anew.
  std::size_t repeating_depth_ = 0;
};

}  // namespace simcheck::detail::generate
