#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace simcheck::detail::fuzzing {

enum class Trial : std::uint8_t { fails_alike, differs, out_of_time };

struct MinimisedInput {
  std::string bytes;
  bool minimal = true;  // Deleting any one line, word or byte loses the failure.
};

/// Delta debugging over lines, words and bytes. It depends on the trials' answers alone.
MinimisedInput minimise_input(std::string input,
                              const std::function<Trial(const std::string&)>& attempt);

}  // namespace simcheck::detail::fuzzing
