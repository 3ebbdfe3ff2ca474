#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <simcheck/properties/history/semantics.hpp>

namespace simcheck::spec {

/// A lock that starts free. It is not reentrant and has no owner, so any client may release it.
struct Lock {
  enum class Input : std::uint8_t { acquire, release };

  /// Whether it succeeded: an acquire only if the lock was free, and a release only if it was held.
  using Output = bool;

  static Input acquire() { return Input::acquire; }
  static Input release() { return Input::release; }

  Output apply(Input input) {
    const bool wanted = input == Input::acquire;
    return std::exchange(held, wanted) != wanted;
  }

  static std::string describe(Input input) {
    return input == Input::acquire ? "acquire" : "release";
  }
  static std::string describe(Input /*input*/, Output output) { return output ? "ok" : "failed"; }

  bool held = false;
  SIMCHECK_FIELDS(held)
};

}  // namespace simcheck::spec
