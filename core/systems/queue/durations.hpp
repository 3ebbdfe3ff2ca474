#pragma once

#include <cstdint>

#include <simcheck/core/systems/queue/state.hpp>

// Service times, from the recurrence of `std::minstd_rand` with a range mapping of our own.
namespace simcheck::detail::simlab {

inline constexpr std::uint32_t rng_modulus = 2'147'483'647;
inline constexpr std::uint64_t rng_multiplier = 48'271;

constexpr std::uint32_t starting_rng(std::uint32_t seed) {
  return seed % rng_modulus == 0 ? 1 : seed % rng_modulus;
}

/// Draws again while the value lies past the last whole span, which would favour short durations.
constexpr Tick draw_duration(std::uint32_t& rng, const Config& config) {
  constexpr std::uint64_t values = rng_modulus - 1;
  const std::uint64_t span = config.max_service - config.min_service + 1;
  const std::uint64_t limit = values - (values % span);
  do {
    rng = static_cast<std::uint32_t>(rng * rng_multiplier % rng_modulus);
  } while (rng - 1 >= limit);
  return config.min_service + ((rng - 1) % span);
}

}  // namespace simcheck::detail::simlab
