#pragma once

#include <cstdint>
#include <string_view>

// Stored digests depend on every function here, so their results never change.
namespace simcheck::detail::base {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

inline constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15;

/// SplitMix64's finaliser: a bijection in which every input bit affects every output bit.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

constexpr std::uint64_t folded_product(std::uint64_t left, std::uint64_t right) {
  const Uint128 product = Uint128{left} * right;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// Adds one word to a running hash, at the cost of one multiplication.
constexpr std::uint64_t combine(std::uint64_t hash, std::uint64_t word) {
  return folded_product((hash + golden_gamma) ^ word, 0xd6e8feb86659fd93);
}

std::uint64_t hash_bytes(std::string_view bytes);

}  // namespace simcheck::detail::base
