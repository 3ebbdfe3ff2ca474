#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <simcheck/properties/history/semantics.hpp>

namespace simcheck::spec {

/// A sum, which wraps around at 64 bits.
struct Counter {
  struct Input {
    std::optional<std::int64_t> added;  // None for a read.
    SIMCHECK_FIELDS(added)
  };

  /// The sum for a read, and nothing for an add.
  using Output = std::optional<std::int64_t>;

  static Input add(std::int64_t amount) { return {amount}; }
  static Input read() { return {}; }

  Output apply(const Input& input) {
    if (!input.added) return sum;
    sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) +
                                    static_cast<std::uint64_t>(*input.added));
    return std::nullopt;
  }

  static bool is_read_only(const Input& input) { return !input.added; }

  static std::string describe(const Input& input) {
    return input.added ? "add " + std::to_string(*input.added) : "read";
  }
  static std::string describe(const Input& /*input*/, const Output& output) {
    return output ? std::to_string(*output) : "ok";
  }

  std::int64_t sum = 0;
  SIMCHECK_FIELDS(sum)
};

}  // namespace simcheck::spec
