#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace simcheck::detail::commands {

/// A family of plans, records and snapshots that is not simcheck's own. It carries out the commands
/// itself: each function takes a file's text, returns what to print, and may throw InputError.
struct Format {
  struct Recording {
    std::string record;
    std::string result;
  };

  std::string_view header;  // What the first word of each of its files starts with.
  std::string_view model;
  std::uint64_t max_file_bytes = 0;

  std::string (*run)(std::string_view plan) = nullptr;
  Recording (*record)(std::string_view plan) = nullptr;
  std::string (*replay)(std::string_view record) = nullptr;
  std::string (*checkpoint)(std::string_view plan, std::uint64_t steps) = nullptr;
  std::string (*resume)(std::string_view snapshot) = nullptr;
};

/// Makes a format known to every command. The result is there to initialise a static variable.
bool add_format(const Format& format);

}  // namespace simcheck::detail::commands
