#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>

namespace simcheck::detail::sys {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds forever = std::numeric_limits<Nanoseconds>::max();

/// A system call as x86-64 Linux receives it. A front end keeps the same object while it retries a
/// call that has blocked.
struct Call {
  std::int64_t number = 0;
  std::array<std::uint64_t, 6> arguments = {};
  std::optional<Nanoseconds> started;  // On the monotonic clock. The table sets it.
  std::uint64_t progress = 0;          // For the handler, such as the bytes sent before it blocked.
};

/// What became of a call.
struct Result {
  enum class Kind : std::uint8_t {
    returned,      // `value` goes to the caller. A failure is a negated errno, as from the kernel.
    blocked,       // Try again when something has changed, or at the monotonic time in `value`.
    native,        // It concerns nothing simulated. The front end may give it to the real kernel.
    mapped,        // An mmap. `value` is a real descriptor of ours to map instead of the caller's.
    not_modelled,  // `what` names the call, and the part of it that is missing.
  };

  Kind kind = Kind::returned;
  std::int64_t value = 0;
  std::string what;

  static Result of(std::int64_t value) { return {Kind::returned, value}; }
  static Result error(int code) { return {Kind::returned, -code}; }
  static Result blocked(Nanoseconds until = forever) { return {Kind::blocked, until}; }
  static Result native() { return {Kind::native}; }
  static Result mapped(int descriptor) { return {Kind::mapped, descriptor}; }
  static Result not_modelled(std::string what) { return {Kind::not_modelled, 0, std::move(what)}; }

  [[nodiscard]] bool succeeded() const { return kind == Kind::returned && value >= 0; }
};

/// A name such as "openat", or "system call 999" for a number that has none.
std::string name_of_call(std::int64_t number);

}  // namespace simcheck::detail::sys
