#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/kernel/base/random.hpp>

namespace simcheck::detail::fuzzing {

/// A fuzzer's input as a run of any model. Each gene seeds all the chance of one step, so a
/// mutation changes whole steps, and any bytes at all are a valid run.
struct Genome {
  static constexpr std::size_t max_bytes = std::size_t{1} << 16;
  static constexpr std::size_t max_tape_bytes = max_bytes / 4;

  static Genome from_bytes(std::string_view bytes);
  [[nodiscard]] std::string bytes() const;

  /// Past the last gene the run goes on at random, as that gene decides.
  [[nodiscard]] std::uint32_t gene(std::size_t step) const;

  /// `frontier` is the step at which its run last reached something new.
  void mutate(Random& random, std::size_t frontier);

  /// Goes on, from some step, as the other does from another.
  void cross(const Genome& other, Random& random);

  std::uint32_t plan = 0;
  std::uint32_t rates = 0;  // Seeds the run's mix of faults.
  std::vector<std::uint32_t> genes;

  /// The run's drawn values and wide integers, in order, each as it would lie in memory. libFuzzer
  /// can find the operand of a comparison here, and put the other in its place. Values past the end
  /// come from the genes.
  std::string tape = {};
};

}  // namespace simcheck::detail::fuzzing
