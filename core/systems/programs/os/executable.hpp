#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace simcheck::detail::os {

/// What the start of a real file says about running it.
struct Executable {
  enum class Kind : std::uint8_t { native, script, foreign, unusable };

  static Executable inspect(const std::string& real_path);

  Kind kind = Kind::unusable;
  int error = 0;                              // Why it is unusable.
  std::vector<std::string> interpreter = {};  // A script's, and perhaps one argument for it.
};

}  // namespace simcheck::detail::os
